//! ReplicaSet and ReplicationController, which never update a running Pod.

use tiny_sort::stable;

use super::shared::fields::{Class, Fields};
use super::shared::model::{Controller, KindModel};
use super::shared::update::{OwnedPod, WorkloadUpdate, pods};
use crate::plan::output::types::Reason;
use crate::plan::pacing::in_place::InPlaceSupport;

const REPLICA_SET_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template"),
    (Class::Immutable, "selector"),
    (Class::Harmless, "minReadySeconds"),
]);

pub const REPLICA_SET: KindModel =
    KindModel { api_type: Some("ReplicaSetSpec"), ..KindModel::new(|_| Ok(Box::new(ReplicaSet)), REPLICA_SET_FIELDS) };

const REPLICATION_CONTROLLER_FIELDS: Fields = Fields(&[
    (Class::Modelled, "replicas template"),
    (Class::Harmless, "minReadySeconds"),
    (Class::Unknown, "selector"),
]);

pub const REPLICATION_CONTROLLER: KindModel = KindModel {
    api_type: Some("ReplicationControllerSpec"),
    ..KindModel::new(|_| Ok(Box::new(ReplicaSet)), REPLICATION_CONTROLLER_FIELDS)
};

struct ReplicaSet;

impl Controller for ReplicaSet {
    fn plan(&self, update: &mut WorkloadUpdate) {
        let owned = scale(update);
        update.rollout.hold(pods(owned.iter().filter(|owned| owned.is_old())), Reason::NotUpdate);
        if !update.change.is_same() {
            update.rollout.note("Its controller never updates a running Pod; only new ones get the template.");
        }
    }
}

/// Follows a change of `replicas` only, since these controllers may run more Pods than that on purpose. Gives the
/// Pods that stay.
pub fn scale<'a>(update: &mut WorkloadUpdate<'a>) -> Vec<OwnedPod<'a>> {
    let mut owned = update.owned_pods(|_| InPlaceSupport::Nothing);
    stable::sort_by_key(&mut owned, |owned| owned.pod.deletion_order());
    let excess = update.old.replicas.saturating_sub(update.new.replicas).min(owned.len());
    let deleted = update.delete(owned.drain(..excess).map(|owned| owned.pod));
    update.wave(update.new.replicas.saturating_sub(update.old.replicas), update.random_wave(excess), deleted);
    owned
}
