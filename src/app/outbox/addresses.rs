//! Where a webhook may point.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::Arc,
};

use ipnet::IpNet;
use url::{Host, Url};

/// The special-purpose ranges of IPv4, then all of IPv6 outside 2000::/3, and then the special
/// ranges within it.
const NOT_PUBLIC: [&str; 16] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
];

/// Keeps webhooks off the operator's own network, except where that is allowed.
#[derive(Clone, Debug)]
pub struct AddressPolicy {
    allowed: Arc<[IpNet]>,
    private: Arc<[IpNet]>,
}

impl AddressPolicy {
    pub fn new(allowed: Vec<IpNet>) -> Self {
        Self {
            allowed: allowed.into(),
            private: NOT_PUBLIC
                .map(|net| net.parse().expect("a constant"))
                .into(),
        }
    }

    pub fn check(&self, address: IpAddr) -> Result<(), String> {
        let address = address.to_canonical();
        let within = |networks: &[IpNet]| networks.iter().any(|network| network.contains(&address));
        if within(&self.private) && !within(&self.allowed) {
            return Err(format!(
                "{address} is a private address; \
                 the operator can allow it in webhooks.allow_private"
            ));
        }
        Ok(())
    }

    /// Checks an address that is written in the URL. A name is checked at each attempt, when it is
    /// resolved.
    pub fn check_url(&self, url: &Url) -> Result<(), String> {
        let is_http = matches!(url.scheme(), "http" | "https");
        let host = match url.host() {
            Some(host) if is_http => host,
            _ => return Err("must start with https:// or http://".to_owned()),
        };
        match host {
            Host::Ipv4(address) => self.check(address.into()),
            Host::Ipv6(address) => self.check(address.into()),
            Host::Domain("localhost") => self.check(Ipv4Addr::LOCALHOST.into()),
            Host::Domain(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_and_allowed_addresses_pass() {
        let policy = AddressPolicy::new(vec!["10.1.0.0/16".parse().unwrap()]);
        let passes = |host: &str| {
            policy
                .check_url(&format!("http://{host}/hook").parse().unwrap())
                .is_ok()
        };
        for host in [
            "127.0.0.1",
            "2130706433",
            "localhost",
            "10.2.0.1",
            "169.254.0.1",
            "[::1]",
            "[::ffff:10.2.0.1]",
            "[fd00::1]",
        ] {
            assert!(!passes(host), "{host}");
        }
        for host in [
            "10.1.2.3",
            "[::ffff:10.1.2.3]",
            "203.0.113.7",
            "[2600::1]",
            "example.com",
        ] {
            assert!(passes(host), "{host}");
        }
    }
}
