//! Serves one report on loopback. No request names a file, so it has nothing else to give away.
//!
//! Other users of the machine can reach the port, so every path starts with a secret token.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, header};
use hyper_util::rt::{TokioIo, TokioTimer};
use isascope_render::json;
use isascope_render::page::Watch;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};

use crate::page::{Page, Source};

/// Browsers send the cookies of every other server on localhost too.
const MAX_REQUEST_BYTES: usize = 64 << 10;

/// How long a client may take to send its request.
const PATIENCE: Duration = Duration::from_secs(10);

const HEADERS: [(&str, &str); 5] = [
    ("Allow", "GET, HEAD"),
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
];

/// The pause when a connection cannot be accepted, as while all descriptors are in use.
const BACK_OFF: Duration = Duration::from_millis(50);

/// As much as the main thread has, as a request can lead to any analysis.
const STACK_BYTES: usize = 8 << 20;

/// A port that cannot be listened on.
#[derive(Debug, thiserror::Error)]
#[error("port {port} of 127.0.0.1 is not available")]
pub struct BindError {
    port: u16,
    source: io::Error,
}

/// A page, and whoever has the documents that it lacks.
#[derive(Clone)]
pub struct Site {
    /// The page.
    pub page: Page,
    /// `None` if it holds them all.
    pub source: Option<Arc<dyn Source>>,
}

#[derive(Clone)]
struct Published {
    html: Bytes,
    source: Option<Arc<dyn Source>>,
    watch: Option<Watch>,
}

/// A listening socket on 127.0.0.1.
pub struct Server {
    listener: TcpListener,
    runtime: Runtime,
    address: SocketAddr,
    state: Arc<State>,
}

struct State {
    token: String,
    current: Mutex<Option<Published>>,
}

impl Server {
    /// Listens on a port, or on any free one for 0.
    pub fn bind(port: u16) -> Result<Self, BindError> {
        let server = || {
            let runtime = runtime::Builder::new_current_thread()
                .enable_all()
                .thread_stack_size(STACK_BYTES)
                .build()?;
            let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)))?;
            let [high, low] = [getrandom::u64(), getrandom::u64()]
                .map(|it| it.map_err(|it| io::Error::other(it.to_string())));
            let state = Arc::new(State {
                token: format!("{:016x}{:016x}", high?, low?),
                current: Mutex::default(),
            });
            Ok(Self { address: listener.local_addr()?, listener, runtime, state })
        };
        server().map_err(|source| BindError { port, source })
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.state.token)
    }

    /// Sets what is served. With a `version`, the pages that are open reload when another follows.
    pub fn publish(&self, Site { page, source }: Site, version: Option<u64>) {
        let html = page.render(source.is_some(), version).into();
        let watch = version.map(|version| Watch { version, stale: None });
        *self.state.current() = Some(Published { html, source, watch });
    }

    /// Makes the pages that are open say that the latest build is not theirs, and why.
    pub fn mark_stale(&self, reasons: Vec<String>) {
        if let Some(watch) = self.state.current().as_mut().and_then(|it| it.watch.as_mut()) {
            watch.stale = Some(reasons);
        }
    }

    /// Answers requests for ever. Each has a thread, so a slow one holds up no other.
    pub fn run(&self) -> ! {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(PATIENCE)
            .max_buf_size(MAX_REQUEST_BYTES)
            .keep_alive(false);
        self.runtime.block_on(async {
            loop {
                let Ok((stream, _)) = self.listener.accept().await else {
                    tokio::time::sleep(BACK_OFF).await;
                    continue;
                };
                let state = Arc::clone(&self.state);
                let answer = service_fn(move |request| {
                    let state = Arc::clone(&state);
                    tokio::task::spawn_blocking(move || state.answer(&request))
                });
                // A connection that fails concerns only its client.
                tokio::spawn(http.serve_connection(TokioIo::new(stream), answer));
            }
        })
    }
}

impl State {
    fn current(&self) -> MutexGuard<'_, Option<Published>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer<Body>(&self, request: &Request<Body>) -> Response<Full<Bytes>> {
        let mut hosts = request.headers().get_all(header::HOST).iter();
        let is_for_us = hosts.next().is_some_and(|it| it.to_str().is_ok_and(is_loopback))
            && hosts.next().is_none();
        let content = match *request.method() {
            _ if !is_for_us => Err(StatusCode::FORBIDDEN),
            Method::GET | Method::HEAD => {
                self.content(request.uri().path()).ok_or(StatusCode::NOT_FOUND)
            }
            _ => Err(StatusCode::METHOD_NOT_ALLOWED),
        };
        let status = content.as_ref().err().copied().unwrap_or(StatusCode::OK);
        let (kind, body) = content.unwrap_or_else(|_| ("text/plain", status.to_string().into()));
        let start = Response::builder()
            .status(status)
            .header(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"));
        let start = HEADERS.into_iter().fold(start, |it, (name, value)| it.header(name, value));
        start.body(body.into()).expect("the headers are valid")
    }

    /// The type and the content of what is at a path.
    fn content(&self, path: &str) -> Option<(&'static str, Bytes)> {
        let (token, path) = path.strip_prefix('/')?.split_at_checked(self.token.len())?;
        // Comparing hashes takes a time that says nothing of how much was right.
        (Sha256::digest(token) == Sha256::digest(&self.token)).then_some(())?;
        let site = self.current().clone()?;
        match path.strip_prefix("/data/") {
            None => (path == "/").then_some(("text/html", site.html)),
            Some("watch") => Some(("application/json", json::to_vec(&site.watch?).into())),
            Some(name) => Some(("application/json", site.source?.document(name)?.into())),
        }
    }
}

/// A web site can point its own name at 127.0.0.1, but the browser still sends that name. Any port
/// will do, because `ssh -L` may forward from another.
fn is_loopback(host: &str) -> bool {
    let host = host.to_ascii_lowercase();
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    matches!(with_port.map_or(host.as_str(), |(name, _)| name), "127.0.0.1" | "localhost" | "[::1]")
}
