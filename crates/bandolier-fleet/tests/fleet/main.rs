//! Worlds in a real PostgreSQL, through the public API. `.ci/fleet` starts one and runs these.
#![cfg(test)]
#![cfg(all(unix, feature = "postgres"))]

mod copies;
mod database;
mod field_reports;
mod fixtures;
mod harness;
mod leases;
mod postgres;
mod rulings;
mod transfers;
