//! Answering a server that asks for HTTP authentication.

use serde::Deserialize;
use serde_json::json;

use super::Page;
use super::cdp::Session;
use super::network::Outgoing;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Credentials {
    /// Without one, there are none.
    pub(super) username: Option<String>,
    pub(crate) password: String,
    /// The only one that they may go to.
    origin: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Challenge {
    request_id: String,
    request: Outgoing,
}

impl Page {
    pub(super) fn has_credentials(&self) -> bool {
        self.emulation.borrow().http_credentials.as_ref().is_some_and(|it| it.username.is_some())
    }

    /// A request that is challenged again has been refused, and gets the server's 401.
    pub(super) fn challenged(&self, session: &Session, Challenge { request_id, request }: Challenge) {
        let origin = url::Url::parse(&request.url).map(|url| url.origin().ascii_serialization());
        let are_for_it = |it: &Credentials| {
            it.origin
                .as_ref()
                .is_none_or(|only| origin.as_ref().is_ok_and(|it| it.eq_ignore_ascii_case(only)))
        };
        let is_first = self.network.borrow_mut().challenged.insert(request_id.clone());
        let answer = match self.emulation.borrow().http_credentials.clone().filter(are_for_it) {
            Some(Credentials { username: Some(username), password, .. }) if is_first => {
                json!({ "response": "ProvideCredentials", "username": username, "password": password })
            }
            _ => json!({ "response": "CancelAuth" }),
        };
        let params = json!({ "requestId": request_id, "authChallengeResponse": answer });
        session.send_named("Fetch.continueWithAuth", &params);
    }
}
