//! The annotations in which Kruise notes what it injected.

use crate::value::Value;

pub const INJECTED_LIST: &str = "kruise.io/sidecarset-injected-list";
pub const HASH: &str = "kruise.io/sidecarset-hash";
pub const HASH_WITHOUT_IMAGE: &str = "kruise.io/sidecarset-hash-without-image";
pub const WORKING_TWINS: &str = "kruise.io/sidecarset-working-hotupgrade-container";
pub const UPDATE_STATE: &str = "kruise.io/sidecarset-inplace-update-state";

/// The variables that tell a twin its turn, and the prefixes of the annotations they read.
pub const TWIN_VERSIONS: [(&str, &str); 2] = [
    ("SIDECARSET_VERSION", "version.sidecarset.kruise.io/"),
    ("SIDECARSET_VERSION_ALT", "versionalt.sidecarset.kruise.io/"),
];

/// The hash in one set's member of a hash annotation, in either of its forms.
pub fn hash_in(member: &Value) -> &str {
    member.as_str().unwrap_or(member["hash"].str())
}
