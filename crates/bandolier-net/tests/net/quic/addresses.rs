//! Finding a server by its name.

use std::net::{Ipv4Addr, Ipv6Addr, UdpSocket};

use bandolier_net::quic::{Dialer, Listener, Pins};

use super::{Host, identity};

#[test]
fn every_address_is_tried_and_only_the_right_key_will_do() {
    let (mut host, impostor, pins) = (Host::new(&identity(0)), Host::new(&identity(9)), Pins::in_memory());
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let [real, wrong] = [&host, &impostor].map(|host| host.listener.local_addr());
    let mut visit = |addresses| {
        let dialer = Dialer::with_addresses("home.test", addresses, pins.clone()).unwrap();
        host.visit_by(dialer, &identity(1)).client.ended().map(ToString::to_string)
    };
    assert_eq!(visit(vec![silent.local_addr().unwrap(), real]), None);
    assert_eq!(visit(vec![wrong, real]), None);
    assert!(visit(vec![wrong]).unwrap().contains("has changed"));
    assert_eq!(visit(vec![]).unwrap(), "can't connect to home.test:27415: it has no address");
}

#[test]
fn a_name_is_looked_up_after_dialling_and_a_bad_port_is_refused_at_once() {
    // A name with a zero byte fails without a question to any name server.
    let dialer = Dialer::new("no\0where", Pins::in_memory()).unwrap();
    let words = Host::new(&identity(0)).visit_by(dialer, &identity(1)).farewell();
    assert!(words.starts_with("can't connect to no") && !words.contains('\0'), "{words}");

    for typed in ["home.test:70000", "home.test:", ":9", ""] {
        let words = Dialer::new(typed, Pins::in_memory()).unwrap_err().to_string();
        assert!(words.ends_with("expected a host, and perhaps a port up to 65535"), "{words}");
    }
}

#[test]
fn the_unspecified_ipv6_address_takes_ipv4_too() {
    if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    let mut host = Host::behind(Listener::bind((Ipv6Addr::UNSPECIFIED, 0).into(), &identity(0)).unwrap());
    for ip in [std::net::IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()] {
        let address = std::net::SocketAddr::new(ip, host.listener.local_addr().port());
        let ash = host.visit_by(Dialer::new(&address.to_string(), Pins::in_memory()).unwrap(), &identity(1));
        let link = host.server.connection_of(ash.client.session().unwrap().id()).unwrap();
        assert_eq!(host.listener.remote_addr(link).unwrap().ip(), ip);
    }
}
