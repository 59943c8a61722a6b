//! Accepts connections, drops clients that are too slow, and lets the rest finish at a stop.

use std::time::Duration;

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutWriter;

use crate::app::App;

/// `timeout` is how long a client may take to send a request's head, or to take a reply's bytes.
pub async fn serve(app: App, mut listener: TcpListener, router: Router, timeout: Duration) {
    let service = TowerToHyperService::new(router);
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(timeout);
    loop {
        let accepting = Listener::accept(&mut listener);
        let Some((stream, _)) = app.stopping.run_until_cancelled(accepting).await else {
            return;
        };
        stream.set_nodelay(true).ok();
        let mut stream = Box::pin(TimeoutWriter::new(stream));
        stream.as_mut().set_timeout_pinned(Some(timeout));
        let connection = builder.serve_connection(TokioIo::new(stream), service.clone());
        let mut connection = Box::pin(connection);
        let stopping = app.stopping.clone();
        app.tasks.spawn(async move {
            let ended = stopping.run_until_cancelled(connection.as_mut()).await;
            if ended.is_none() {
                // The server is stopping: finish the request in progress, and take no other.
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
            }
        });
    }
}
