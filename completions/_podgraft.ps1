
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'podgraft' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'podgraft'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'podgraft' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('inject', 'inject', [CompletionResultType]::ParameterValue, 'Apply policies to each Pod and Pod template, and print the manifests')
            [CompletionResult]::new('uninject', 'uninject', [CompletionResultType]::ParameterValue, 'Print the manifests as they were before inject')
            [CompletionResult]::new('diff', 'diff', [CompletionResultType]::ParameterValue, 'Show what inject --in-place would change, as a patch that git apply accepts')
            [CompletionResult]::new('pods', 'pods', [CompletionResultType]::ParameterValue, 'Print the Pods that a cluster would create, one for each replica')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Say which Pods a change restarts, how, and in which order')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Say for each workload and policy whether it applies, and why')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Report what a cluster would refuse in the policies, and what looks like a mistake')
            [CompletionResult]::new('revision', 'revision', [CompletionResultType]::ParameterValue, 'Print each policy''s revision name and hashes')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'podgraft;inject' {
            [CompletionResult]::new('--output-dir', '--output-dir', [CompletionResultType]::ParameterName, 'Write into DIR instead of printing: a mirror of the input files, or with -k a file for each object')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Also write the update plan: as YAML to a .yaml file, Markdown to .md, text to .txt, and otherwise JSON')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Convert the output; json prints one List [default: each document as it came]')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Convert the output; json prints one List [default: each document as it came]')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'The present: a cluster dump or manifests; - is stdin')
            [CompletionResult]::new('--from-rev', '--from-rev', [CompletionResultType]::ParameterName, 'The present is the same paths at this git revision')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'What is applied [default: rendered for inject, or if the present was injected by podgraft; else cluster]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Rewrite the files instead of printing')
            [CompletionResult]::new('--in-place', '--in-place', [CompletionResultType]::ParameterName, 'Rewrite the files instead of printing')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Only list the files that would change, and exit 1 if there are any')
            [CompletionResult]::new('--keep-policies', '--keep-policies', [CompletionResultType]::ParameterName, 'Print the policies that stand in the input too')
            [CompletionResult]::new('--deletions', '--deletions', [CompletionResultType]::ParameterName, 'Take what the input lacks to be deleted, as --from-rev does')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'podgraft;uninject' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Convert the output; json prints one List [default: each document as it came]')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Convert the output; json prints one List [default: each document as it came]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Rewrite the files instead of printing')
            [CompletionResult]::new('--in-place', '--in-place', [CompletionResultType]::ParameterName, 'Rewrite the files instead of printing')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'podgraft;diff' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'podgraft;pods' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'json prints one List [default: yaml]')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'json prints one List [default: yaml]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'podgraft;plan' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Exit 1 if the plan has any of these')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'The present: a cluster dump or manifests; - is stdin')
            [CompletionResult]::new('--from-rev', '--from-rev', [CompletionResultType]::ParameterName, 'The present is the same paths at this git revision')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'What is applied [default: rendered for inject, or if the present was injected by podgraft; else cluster]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('--details', '--details', [CompletionResultType]::ParameterName, 'Show every workload and wave, not a summary')
            [CompletionResult]::new('--deletions', '--deletions', [CompletionResultType]::ParameterName, 'Take what the input lacks to be deleted, as --from-rev does')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'podgraft;explain' {
            [CompletionResult]::new('-w', '-w', [CompletionResultType]::ParameterName, 'Explain only this workload: NAME, KIND/NAME, NAMESPACE/NAME or KIND/NAMESPACE/NAME')
            [CompletionResult]::new('--workload', '--workload', [CompletionResultType]::ParameterName, 'Explain only this workload: NAME, KIND/NAME, NAMESPACE/NAME or KIND/NAMESPACE/NAME')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'podgraft;validate' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'podgraft;revision' {
            [CompletionResult]::new('--save', '--save', [CompletionResultType]::ParameterName, 'Add each present revision to DIR, for --history')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The report''s format')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('--filename', '--filename', [CompletionResultType]::ParameterName, 'The same as giving PATH')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize', '--kustomize', [CompletionResultType]::ParameterName, 'Build this kustomization and work on the result; each is a deployment of its own')
            [CompletionResult]::new('--kustomize-arg', '--kustomize-arg', [CompletionResultType]::ParameterName, 'Pass an argument to kustomize, such as --enable-helm')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--policy', '--policy', [CompletionResultType]::ParameterName, 'Policies, Namespaces and revisions that are used but never printed')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'Older copies of policies, or ControllerRevisions, for pins to resolve against')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave matching files out of directory walks, as a .gitignore line would')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings file [default: podgraft.yaml, from the working directory upward]')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Makes Partial injection repeatable [default: 0]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace of objects that name none [default: default]')
            [CompletionResult]::new('--ordering', '--ordering', [CompletionResultType]::ParameterName, 'What enforces the start and stop order of containers [default: kruise]')
            [CompletionResult]::new('--kruise-version', '--kruise-version', [CompletionResultType]::ParameterName, 'Follow this release of Kruise [default: just after 1.9]')
            [CompletionResult]::new('--workloads', '--workloads', [CompletionResultType]::ParameterName, 'Also inject into these operators'' kinds, by name, or into all that podgraft knows')
            [CompletionResult]::new('--pod-security', '--pod-security', [CompletionResultType]::ParameterName, 'The Pod Security level to check where the Namespace is not in the input')
            [CompletionResult]::new('--feature-gates', '--feature-gates', [CompletionResultType]::ParameterName, 'Upstream''s feature gates, as A=true,B=false')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Whose injection this is; other owners'' are left alone [default: default]')
            [CompletionResult]::new('--allow', '--allow', [CompletionResultType]::ParameterName, 'Silence the warnings with this code, or lift one of the few errors that can be')
            [CompletionResult]::new('--diagnostics', '--diagnostics', [CompletionResultType]::ParameterName, 'How errors and warnings are written [default: text]')
            [CompletionResult]::new('--log-file', '--log-file', [CompletionResultType]::ParameterName, 'Also append errors and warnings to FILE, for hosts that hide stderr')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour [default: auto]')
            [CompletionResult]::new('--as-released', '--as-released', [CompletionResultType]::ParameterName, 'Do exactly what the released controllers do, without the proposals')
            [CompletionResult]::new('--no-verify', '--no-verify', [CompletionResultType]::ParameterName, 'Do not check that the API server would accept the result')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Remove what was injected by policies that are now missing or paused')
            [CompletionResult]::new('--mark', '--mark', [CompletionResultType]::ParameterName, 'Label injected templates podgraft.dev/baked, so that a live policy can leave them out')
            [CompletionResult]::new('--standalone', '--standalone', [CompletionResultType]::ParameterName, 'No Kruise or Kuperator will see the output, so leave out their bookkeeping')
            [CompletionResult]::new('--no-record', '--no-record', [CompletionResultType]::ParameterName, 'Leave out the record, for output that is never read back')
            [CompletionResult]::new('--split', '--split', [CompletionResultType]::ParameterName, 'Divide a Deployment''s replicas between a canary''s revisions, with a second Deployment')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Treat warnings as errors')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no warnings, progress or summary')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'podgraft;completions' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'podgraft;help' {
            [CompletionResult]::new('inject', 'inject', [CompletionResultType]::ParameterValue, 'Apply policies to each Pod and Pod template, and print the manifests')
            [CompletionResult]::new('uninject', 'uninject', [CompletionResultType]::ParameterValue, 'Print the manifests as they were before inject')
            [CompletionResult]::new('diff', 'diff', [CompletionResultType]::ParameterValue, 'Show what inject --in-place would change, as a patch that git apply accepts')
            [CompletionResult]::new('pods', 'pods', [CompletionResultType]::ParameterValue, 'Print the Pods that a cluster would create, one for each replica')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Say which Pods a change restarts, how, and in which order')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Say for each workload and policy whether it applies, and why')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Report what a cluster would refuse in the policies, and what looks like a mistake')
            [CompletionResult]::new('revision', 'revision', [CompletionResultType]::ParameterValue, 'Print each policy''s revision name and hashes')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'podgraft;help;inject' {
            break
        }
        'podgraft;help;uninject' {
            break
        }
        'podgraft;help;diff' {
            break
        }
        'podgraft;help;pods' {
            break
        }
        'podgraft;help;plan' {
            break
        }
        'podgraft;help;explain' {
            break
        }
        'podgraft;help;validate' {
            break
        }
        'podgraft;help;revision' {
            break
        }
        'podgraft;help;completions' {
            break
        }
        'podgraft;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
