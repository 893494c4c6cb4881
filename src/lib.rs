//! Does offline what OpenKruise's SidecarSet and KusionStack's PodDecoration do in a cluster.
//!
//! [`run`] is the whole command line. [`inject`] and [`uninject`] do its main job on text in memory.
//!
//! ```
//! let pod = "apiVersion: v1
//! kind: Pod
//! metadata: {name: web, labels: {app: web}}
//! spec:
//!   containers:
//!   - name: web # the application
//!     image: web:1
//! ";
//! let policy = "apiVersion: apps.kruise.io/v1beta1
//! kind: SidecarSet
//! metadata: {name: mesh}
//! spec:
//!   selector: {matchLabels: {app: web}}
//!   containers: [{name: proxy, image: 'envoy:1.31'}]
//! ";
//! let injected = podgraft::inject(pod, policy, &podgraft::Options::default())?;
//! assert!(injected.text.contains("- name: proxy"));
//! assert_eq!(podgraft::uninject(&injected.text)?.text, pod);
//! # Ok::<(), podgraft::Error>(())
//! ```

mod api;
mod check;
mod cli;
mod cluster;
mod decoration;
mod diagnostic;
mod expression;
mod extract;
mod format;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod inject;
mod kube;
mod kustomize;
mod limits;
mod manifest;
mod options;
mod ordering;
mod parallel;
mod plan;
mod policy;
mod record;
mod rewrite;
mod sequence_diff;
mod sidecarset;
mod status;
mod value;
mod yaml;

pub use api::{Error, Finding, Options, Output, inject, uninject};
pub use cli::run;
