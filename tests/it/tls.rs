//! The real binary reaches both platforms over TLS, and only with a certificate that it trusts.

use crate::support::{
    tls::{Handshake, Tls},
    *,
};

const ROUTES_WITH_A_SOCKET: [Route; 2] = [Route::SlackSocket, Route::DiscordGateway];

fn over_tls(route: Route) -> Setup {
    Setup {
        route: Some(route),
        process: true,
        tls: true,
        ..Setup::default()
    }
}

fn handshakes(w: &World) -> Vec<Handshake> {
    w.stage.tls.get().unwrap().handshakes()
}

#[tokio::test]
async fn a_decision_is_asked_and_answered_over_tls_on_each_platform() {
    for route in ROUTES_WITH_A_SOCKET {
        let w = World::start(over_tls(route)).await;
        let (id, card) = w.posted(database()).await;
        w.click(7, &card, "1").await;
        has(&w.told(7).await, "Only this decision's owners");
        w.click(1, &card, "2").await;
        w.card_saying(&id, "answered by").await;
        assert_eq!(verdict(&w.decision(&id).await), "sqlite person");

        for scheme in ["https", "wss"] {
            let made = Handshake {
                scheme,
                succeeded: true,
            };
            assert!(
                handshakes(&w).contains(&made),
                "{route:?} made no {scheme} handshake"
            );
        }
        // A slow machine may have let the receipt for a slow edit go out.
        w.stage
            .state()
            .private
            .retain(|(_, reply)| !reply.text.contains("is stored"));
        w.finish().await;
    }
}

#[tokio::test]
async fn a_certificate_that_is_not_trusted_is_refused() {
    for route in ROUTES_WITH_A_SOCKET {
        let mut w = World::prepare(over_tls(route)).await;
        std::fs::write(&w.env["SSL_CERT_FILE"], Tls::new().pem).unwrap();
        w.boot().await;

        w.process().says("cannot be reached").await;
        w.with_token("").get("/readyz/chat").await.is(503);
        let first = eventually("a handshake", async || handshakes(&w).first().copied()).await;
        assert_eq!(first.scheme, "https");
        assert!(handshakes(&w).iter().all(|handshake| !handshake.succeeded));
        w.finish().await;
    }
}
