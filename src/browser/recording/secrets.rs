//! Finding out which values are secret, before anything that could hold them is written or printed.

use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use tokio::time::timeout;

use super::Recording;
use crate::browser::request::Header;

/// A page with a dialog open answers nothing, and must not hold up a script that is about to close it.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct Kept {
    passwords: Vec<String>,
    /// Hidden fields, and the items of web storage.
    stored: Vec<Header>,
}

impl Recording {
    /// Teaches the mask what cookies, requests, password fields and web storage have come to hold.
    pub(crate) async fn learn_secrets(&self) {
        if !self.has_news.take() {
            return;
        }
        let bodies = join_all(std::mem::take(&mut self.exchanges.borrow_mut().fetching));
        let contexts = self.contexts.borrow().clone();
        let cookies = join_all(contexts.iter().map(|context| context.cookies(&[])));
        let kept = async { self.page()?.main_frame().call::<Kept>("secrets", ()).await.ok() };
        let (_, cookies, kept) = tokio::join!(
            timeout(PATIENCE, bodies),
            timeout(super::PATIENCE, cookies),
            timeout(PATIENCE, kept)
        );

        let mut mask = self.mask.borrow_mut();
        for Kept { passwords, stored } in kept.into_iter().flatten() {
            passwords.iter().for_each(|password| mask.learn_password(password));
            stored.iter().for_each(|item| mask.learn_stored(&item.name, &item.value));
        }
        for cookie in cookies.into_iter().flatten().flatten().flatten() {
            mask.learn_cookie(&cookie.name, &cookie.value);
        }
        self.exchanges.borrow_mut().teach(&mut mask);
    }
}
