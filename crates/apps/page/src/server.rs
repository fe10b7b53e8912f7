//! Serves one report on loopback. No request names a file, so it has nothing else to give away.
//!
//! Other users of the machine can reach the port, so every path starts with a secret token.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};
use tiny_http::{Header, Method, Request, Response, StatusCode};

use crate::{Page, Source};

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

struct Published {
    html: String,
    source: Option<Arc<dyn Source>>,
    version: Option<u64>,
}

/// A listening socket on 127.0.0.1.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    token: String,
    current: Mutex<Option<Arc<Published>>>,
}

impl Server {
    /// Listens on a port, or on any free one for 0.
    pub fn bind(port: u16) -> Result<Self, BindError> {
        let server = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            // Connections inherit this. Without it a body waits 40 ms for its headers to be acknowledged.
            socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
            let [high, low] = [getrandom::u64(), getrandom::u64()]
                .map(|it| it.map_err(|it| io::Error::other(it.to_string())));
            let token = format!("{:016x}{:016x}", high?, low?);
            Ok(Self { address: listener.local_addr()?, token, listener, current: Mutex::default() })
        });
        server.map_err(|source| BindError { port, source })
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// Sets what is served. With a `version`, the pages that are open reload when another follows.
    pub fn publish(&self, Site { page, source }: Site, version: Option<u64>) {
        let html = page.render(source.is_some(), version);
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Arc::new(Published { html, source, version }));
    }

    /// Answers requests for ever. Each has a thread, so a slow one holds up no other.
    pub fn run(&self) -> ! {
        thread::scope(|scope| {
            loop {
                // The requests end when a connection cannot be accepted.
                let listener = self.listener.try_clone().ok();
                let server =
                    listener.and_then(|it| tiny_http::Server::from_listener(it, None).ok());
                for request in server.iter().flat_map(|it| it.incoming_requests()) {
                    // An answer that fails concerns only its client.
                    let thread = thread::Builder::new().stack_size(STACK_BYTES);
                    drop(thread.spawn_scoped(scope, || drop(self.answer(request))));
                }
                thread::sleep(BACK_OFF);
            }
        })
    }

    fn answer(&self, request: Request) -> io::Result<()> {
        let mut hosts = request.headers().iter().filter(|header| header.field.equiv("Host"));
        let is_for_us = hosts.next().is_some_and(|host| is_loopback(host.value.as_str()))
            && hosts.next().is_none();
        let refusal = |status: u16| {
            let text = format!("{status} {}", StatusCode(status).default_reason_phrase());
            (status, ("text/plain", text.into_bytes()))
        };
        let (status, (kind, body)) = match request.method() {
            _ if !is_for_us => refusal(403),
            Method::Get | Method::Head => {
                let path = request.url().split('?').next();
                path.and_then(|it| self.content(it)).map_or(refusal(404), |it| (200, it))
            }
            _ => refusal(405),
        };
        let kind = format!("{kind}; charset=utf-8");
        let headers = HEADERS.into_iter().chain([("Content-Type", kind.as_str())]);
        let headers = headers.flat_map(|(name, value)| Header::from_bytes(name, value)).collect();
        let response = Response::new(status.into(), headers, &body[..], Some(body.len()), None);
        request.respond(response.with_chunked_threshold(usize::MAX))
    }

    /// The type and the content of what is at a path.
    fn content(&self, path: &str) -> Option<(&'static str, Vec<u8>)> {
        let (token, path) = path.strip_prefix('/')?.split_at_checked(self.token.len())?;
        // Comparing hashes takes a time that says nothing of how much was right.
        (Sha256::digest(token) == Sha256::digest(&self.token)).then_some(())?;
        let site = self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        match path.strip_prefix("/data/") {
            None => (path == "/").then(|| ("text/html", site.html.clone().into_bytes())),
            Some("version") => Some(("application/json", site.version?.to_string().into_bytes())),
            Some(name) => Some(("application/json", site.source.as_ref()?.document(name)?)),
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
