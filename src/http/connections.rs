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

pub async fn serve(app: App, mut listener: TcpListener, router: Router, patience: Duration) {
    let service = TowerToHyperService::new(router);
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(patience);
    while let Some((stream, _)) = app
        .stopping
        .run_until_cancelled(Listener::accept(&mut listener))
        .await
    {
        stream.set_nodelay(true).ok();
        let mut stream = Box::pin(TimeoutWriter::new(stream));
        stream.as_mut().set_timeout_pinned(Some(patience));
        let (mut connection, stopping) = (
            Box::pin(builder.serve_connection(TokioIo::new(stream), service.clone())),
            app.stopping.clone(),
        );
        app.tasks.spawn(async move {
            if stopping
                .run_until_cancelled(connection.as_mut())
                .await
                .is_none()
            {
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
            }
        });
    }
}
