//! What a cluster would do to the injected Pod.
