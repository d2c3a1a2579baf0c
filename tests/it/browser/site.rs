//! A small web site on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

type Pages = Mutex<HashMap<String, String>>;

/// Any URL takes `status`, `cookie`, `redirect` and `cache` in its query, and the milliseconds to wait
/// before the head, `delay`, and before the body, `stall`.
pub(super) struct Site {
    pub(super) origin: String,
    pages: Arc<Pages>,
    /// Each request's head and body.
    requests: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl Site {
    /// In a page, `ELSEWHERE` stands for the same site under the name `localhost`.
    pub(super) fn serve(pages: &[(&str, &str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            pages: Arc::default(),
            requests: Arc::default(),
        };
        pages.iter().for_each(|(path, body)| site.put(path, body));
        let (pages, requests) = (site.pages.clone(), site.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (pages, requests) = (pages.clone(), requests.clone());
                std::thread::spawn(move || answer(&stream, &pages, &requests));
            }
        });
        site
    }

    pub(super) fn put(&self, path: &str, body: &str) {
        let body = body.replace("ELSEWHERE", &self.origin.replace("127.0.0.1", "localhost"));
        self.pages.lock().unwrap().insert(path.to_owned(), body);
    }

    pub(super) fn has_received(&self, bytes: impl AsRef<[u8]>) -> bool {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .any(|request| memchr::memmem::find(request, bytes.as_ref()).is_some())
    }
}

fn answer(mut stream: &TcpStream, pages: &Pages, requests: &Mutex<Vec<Vec<u8>>>) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let length =
        head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.clone().into_bytes();
    reader.take(length.unwrap_or(0)).read_to_end(&mut request).ok()?;
    requests.lock().unwrap().push(request);

    let url = url::Url::parse(&format!("http://site.test{}", head.split(' ').nth(1)?)).ok()?;
    let query: HashMap<_, _> = url.query_pairs().collect();
    let wait =
        |key| std::thread::sleep(Duration::from_millis(query.get(key).map_or(0, |it| it.parse().unwrap())));
    wait("delay");
    let page = pages.lock().unwrap().get(url.path()).cloned();
    let usual = if query.contains_key("redirect") {
        "302"
    } else if page.is_some() {
        "200"
    } else {
        "404"
    };
    let mut reply =
        format!("HTTP/1.1 {} Answer\r\nconnection: close\r\n", query.get("status").map_or(usual, |it| it));
    reply += &format!(
        "content-type: {}; charset=utf-8\r\n",
        mime_guess::from_path(url.path()).first_raw().unwrap_or("text/html")
    );
    reply.extend(query.get("cookie").map(|cookie| format!("set-cookie: {cookie}; Path=/\r\n")));
    reply.extend(query.get("redirect").map(|to| format!("location: {to}\r\n")));
    reply.extend(query.get("cache").map(|rule| format!("cache-control: {rule}\r\n")));
    let body = page.unwrap_or("Not found".to_owned());
    stream.write_all(format!("{reply}content-length: {}\r\n\r\n", body.len()).as_bytes()).ok()?;
    wait("stall");
    stream.write_all(body.as_bytes()).ok()
}
