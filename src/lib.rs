//! Does offline what OpenKruise's SidecarSet and KusionStack's PodDecoration do in a cluster.

mod decoration;
mod diagnostic;
mod kube;
mod limits;
mod manifest;
mod ordering;
mod plan;
mod render;
mod rewrite;
mod sidecarset;
mod value;
mod yaml;
