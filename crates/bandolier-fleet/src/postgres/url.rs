//! A database's URL, and the TLS that it asks for.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::DatabaseError::{self, BadUrl};

pub(super) struct Target {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Target {
    /// Its hosts and ports, for a message.
    pub(super) fn place(&self) -> String {
        let ports = self.config.get_ports();
        let place = |(index, host): (usize, &Host)| {
            let port = ports.get(index).or(ports.first()).unwrap_or(&5432);
            match host {
                Host::Tcp(name) => format!("{name}:{port}"),
                #[cfg(unix)]
                Host::Unix(folder) => format!("{}/.s.PGSQL.{port}", folder.display()),
            }
        };
        Vec::from_iter(self.config.get_hosts().iter().enumerate().map(place)).join(", ")
    }
}

pub(super) fn parse(url: &str) -> Result<Target, DatabaseError> {
    let url = url.trim();
    if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
        return Err(BadUrl("expected postgres://USER:PASSWORD@HOST:PORT/DATABASE".to_owned()));
    }
    // The client ends the password at the first @, and would show the rest of it as a host.
    let after_login = url.find('@').map_or(0, |at| at + 1);
    if url[after_login..].contains('@') || url[..after_login].contains("password=") {
        return Err(BadUrl("write each @ but the one before the host as %40".to_owned()));
    }
    let (base, query) = url.split_at(url[after_login..].find('?').map_or(url.len(), |mark| after_login + mark));

    // The client knows neither `sslrootcert` nor the modes that verify.
    let (mut mode, mut roots, mut others) = (None, None, Vec::new());
    for pair in query.trim_start_matches('?').split('&').filter(|pair| !pair.is_empty()) {
        match pair.split_once('=') {
            Some(("sslmode", value)) => mode = Some(value),
            Some(("sslrootcert", path)) => roots = Some(percent_decode_str(path).decode_utf8_lossy()),
            _ => others.push(pair),
        }
    }
    let mut config: Config = format!("{base}?{}", others.join("&")).parse().map_err(|error| {
        // After an & in a password, the rest of it would be named as an unknown option.
        let may_quote = !query.contains("password=");
        BadUrl(if may_quote { DatabaseError::describe(&error) } else { "one of its parts is not valid".to_owned() })
    })?;
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        return Err(BadUrl("it names no host; for a socket, add ?host=/var/run/postgresql".to_owned()));
    }
    if config.get_password().is_none()
        && let Ok(password) = std::env::var("PGPASSWORD")
    {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("bandolier");
    }

    let (ssl_mode, verifies) = match mode {
        Some("disable") => (SslMode::Disable, false),
        None | Some("allow" | "prefer") if roots.is_none() => (SslMode::Prefer, false),
        None | Some("allow" | "prefer" | "require") => (SslMode::Require, roots.is_some()),
        Some("verify-ca" | "verify-full") => (SslMode::Require, true),
        Some(_) => return Err(BadUrl("`sslmode` is disable, prefer, require or verify-full".to_owned())),
    };
    config.ssl_mode(ssl_mode);
    let roots = verifies.then(|| read_roots(roots.as_deref())).transpose()?;
    Ok(Target { config, tls: MakeRustlsConnect::new(tls_config(roots)) })
}

fn read_roots(path: Option<&str>) -> Result<RootCertStore, DatabaseError> {
    let certificates = match path.filter(|&path| path != "system") {
        None => rustls_native_certs::load_native_certs().certs,
        Some(path) => CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|error| BadUrl(format!("can't read the `sslrootcert` {path:?}: {error}")))?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() {
        return Err(BadUrl("there is no certificate to trust: `sslrootcert` should name a PEM file".to_owned()));
    }
    Ok(roots)
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds with any C compiler")]
fn tls_config(roots: Option<RootCertStore>) -> ClientConfig {
    let provider = crypto::ring::default_provider();
    let unverified = Arc::new(AnyCertificate(provider.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .expect("ring should support the default versions of TLS");
    let builder = match roots {
        Some(roots) => builder.with_root_certificates(roots),
        None => builder.dangerous().with_custom_certificate_verifier(unverified),
    };
    builder.with_no_client_auth()
}

/// What `prefer` and `require` mean to PostgreSQL's own clients: encryption, with whoever holds the certificate's key.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_may_hold_marks_that_mean_something_elsewhere_in_a_url() {
        let target = parse(" postgres://ash:a?b/c%40d&e@db.test:6000/fleet?sslmode=require&connect_timeout=3\n");
        let target = target.expect("it should parse");
        assert_eq!(target.config.get_password(), Some(&b"a?b/c@d&e"[..]));
        assert_eq!((target.place().as_str(), target.config.get_ssl_mode()), ("db.test:6000", SslMode::Require));
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for (url, words) in [
            ("host=db password=secret", "expected postgres://"),
            ("postgres://ash:my@secret@db/fleet", "%40"),
            ("postgres://db/fleet?password=my@secret", "%40"),
            ("postgres://ash:secret", "port"),
            ("postgres://ash:secret@/fleet", "no host"),
            ("postgres://ash:secret@db/fleet?colour=red", "colour"),
            ("postgres://db/fleet?password=my&secret=1", "not valid"),
            ("postgres://ash:secret@db/fleet?sslmode=on", "`sslmode` is"),
            ("postgres://ash:secret@db/fleet?sslrootcert=no%20such.pem", "\"no such.pem\""),
        ] {
            let error = parse(url).err().map(|error| error.to_string()).unwrap_or_default();
            assert!(error.contains(words) && !error.contains("secret"), "{url}: {error}");
        }
    }
}
