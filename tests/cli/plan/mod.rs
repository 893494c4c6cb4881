//! `podgraft plan`.

mod apply_cluster;
mod policies;
mod reports;
mod workloads;
