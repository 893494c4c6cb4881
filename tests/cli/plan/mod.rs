//! `podgraft plan`.

mod apply;
mod apply_cluster;
mod controllers;
mod helpers;
mod policies;
mod reports;
mod unknowns;
mod versions;
mod workloads;
