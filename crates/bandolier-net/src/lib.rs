//! Sans-IO replication and prediction for Bandolier, with a QUIC transport.
