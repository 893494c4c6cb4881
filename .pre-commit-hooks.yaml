# Every hook looks at the whole repository on every commit: a changed policy affects files that the commit does not
# touch, and pre-commit never passes a deleted one. Those that write run only before a commit.
- id: podgraft-inject
  name: podgraft inject
  description: Renders every workload in place.
  entry: podgraft inject --in-place --prune
  language: rust
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-render
  name: podgraft render
  description: Renders into a directory, as for kustomize overlays.
  entry: podgraft inject
  args: [--output-dir, rendered]
  language: rust
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-check
  name: podgraft check
  description: Fails if a workload is not rendered.
  entry: podgraft inject --check --prune
  language: rust
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-validate
  name: podgraft validate
  description: Checks the policies.
  entry: podgraft validate
  language: rust
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-inject-system
  name: podgraft inject
  description: Renders every workload in place. Uses the podgraft on the PATH.
  entry: podgraft inject --in-place --prune
  language: system
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-render-system
  name: podgraft render
  description: Renders into a directory, as for kustomize overlays. Uses the podgraft on the PATH.
  entry: podgraft inject
  args: [--output-dir, rendered]
  language: system
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-check-system
  name: podgraft check
  description: Fails if a workload is not rendered. Uses the podgraft on the PATH.
  entry: podgraft inject --check --prune
  language: system
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
- id: podgraft-validate-system
  name: podgraft validate
  description: Checks the policies. Uses the podgraft on the PATH.
  entry: podgraft validate
  language: system
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
