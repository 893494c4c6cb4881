//! `podgraft plan`.

mod policies;
mod reports;
mod workloads;
