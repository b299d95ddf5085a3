//! The listeners for owners' tools. Each is off unless it is asked for.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result};
use bandolier_admin::{metrics, query, rcon};
use bandolier_server::Service;

use super::config::{Config, RCON_PASSWORD_VARIABLE};

#[derive(clap::Args)]
#[group(id = "remote")]
pub(super) struct RemoteArgs {
    /// Take console commands over Source RCON, on TCP. A port by itself is on loopback. It is not encrypted
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    rcon: Option<SocketAddr>,

    /// Answer Source's A2S queries, on UDP. A port by itself is on loopback
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    query: Option<SocketAddr>,

    /// Serve /metrics and /healthz, over HTTP. A port by itself is on loopback
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    metrics: Option<SocketAddr>,
}

impl RemoteArgs {
    /// RCON's password, if it is on. Ask before any file is made.
    pub(super) fn rcon_password(&self, config: &Config) -> Result<Option<String>> {
        let missing =
            || format!("--rcon needs a password: set {RCON_PASSWORD_VARIABLE}, or rcon_password in the config file");
        self.rcon.map(|_| config.rcon_password().with_context(missing)).transpose()
    }

    pub(super) fn start(&self, service: &mut Service, password: Option<String>) -> Result<()> {
        let started = |what: &str, address: SocketAddr, outcome: std::io::Result<SocketAddr>| {
            let bound = outcome.with_context(|| format!("can't listen for {what} on {address}"))?;
            tracing::info!("{what} on {bound}");
            anyhow::Ok(())
        };
        if let Some((address, password)) = self.rcon.zip(password) {
            started("RCON", address, rcon::serve(address, &password, service.console()))?;
            if !address.ip().is_loopback() {
                tracing::warn!("RCON is not encrypted: anyone on the way can read its password");
            }
        }
        if let Some(address) = self.query {
            started("queries", address, query::serve(address, service.monitor()))?;
        }
        if let Some(address) = self.metrics {
            started("metrics", address, metrics::serve(address, service.monitor()))?;
        }
        Ok(())
    }
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.trim_start_matches(':').parse::<u16>().ok().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let address = on_loopback.or_else(|| text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6));
    address.ok_or("expected a port, or an address with its port such as 0.0.0.0:27416")
}
