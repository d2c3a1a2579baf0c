//! The device, place and preferences that a page is told it has.

use std::collections::BTreeMap;

use chromiumoxide::cdp::browser_protocol::{emulation, network, page, security};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cdp::{Reply, Session};
use super::credentials::Credentials;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Size {
    pub(crate) width: u16,
    pub(crate) height: u16,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Place {
    latitude: f64,
    longitude: f64,
    #[serde(default)]
    accuracy: f64,
}

/// The options of Playwright's `newContext`. What is not given is left as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Emulation {
    pub(crate) viewport: Option<Size>,
    screen: Option<Size>,
    pub(super) device_scale_factor: Option<f64>,
    is_mobile: Option<bool>,
    pub(super) has_touch: Option<bool>,
    pub(super) user_agent: Option<String>,
    locale: Option<String>,
    timezone_id: Option<String>,
    geolocation: Option<Place>,
    pub(super) offline: Option<bool>,
    #[serde(rename = "extraHTTPHeaders")]
    pub(super) extra_headers: Option<BTreeMap<String, String>>,
    media: Option<String>,
    color_scheme: Option<String>,
    reduced_motion: Option<String>,
    forced_colors: Option<String>,
    contrast: Option<String>,
    pub(crate) http_credentials: Option<Credentials>,
    java_script_enabled: Option<bool>,
    #[serde(rename = "bypassCSP")]
    bypass_csp: Option<bool>,
    #[serde(rename = "ignoreHTTPSErrors")]
    ignore_https_errors: Option<bool>,
}

impl Emulation {
    pub(super) fn desktop() -> Self {
        let viewport = Some(Size { width: 1280, height: 720 });
        Self {
            viewport,
            color_scheme: Some("light".to_owned()),
            locale: Some("en-US".to_owned()),
            ..Self::default()
        }
    }

    pub(super) fn with(&self, changes: &Self) -> Self {
        let (old, new) = (self.clone(), changes.clone());
        Self {
            viewport: new.viewport.or(old.viewport),
            screen: new.screen.or(old.screen),
            device_scale_factor: new.device_scale_factor.or(old.device_scale_factor),
            is_mobile: new.is_mobile.or(old.is_mobile),
            has_touch: new.has_touch.or(old.has_touch),
            user_agent: new.user_agent.or(old.user_agent),
            locale: new.locale.or(old.locale),
            timezone_id: new.timezone_id.or(old.timezone_id),
            geolocation: new.geolocation.or(old.geolocation),
            offline: new.offline.or(old.offline),
            extra_headers: new.extra_headers.or(old.extra_headers),
            media: new.media.or(old.media),
            color_scheme: new.color_scheme.or(old.color_scheme),
            reduced_motion: new.reduced_motion.or(old.reduced_motion),
            forced_colors: new.forced_colors.or(old.forced_colors),
            contrast: new.contrast.or(old.contrast),
            http_credentials: new.http_credentials.or(old.http_credentials),
            java_script_enabled: new.java_script_enabled.or(old.java_script_enabled),
            bypass_csp: new.bypass_csp.or(old.bypass_csp),
            ignore_https_errors: new.ignore_https_errors.or(old.ignore_https_errors),
        }
    }

    /// `is_top` is false for the session of a frame in another process, which has no viewport of its own.
    pub(super) fn apply(&self, session: &Session, is_top: bool) -> Vec<Reply> {
        let mut replies = vec![session.send(self.media_queries())];
        if let Some(size) = self.viewport.filter(|_| is_top) {
            let (screen, scale) = (self.screen.unwrap_or(size), self.device_scale_factor.unwrap_or(1.0));
            replies.push(session.send(emulation::SetDeviceMetricsOverrideParams {
                screen_width: Some(screen.width.into()),
                screen_height: Some(screen.height.into()),
                ..emulation::SetDeviceMetricsOverrideParams::new(
                    size.width,
                    size.height,
                    scale,
                    self.is_mobile == Some(true),
                )
            }));
        }
        if self.has_touch == Some(true) {
            replies.push(session.send(emulation::SetTouchEmulationEnabledParams::new(true)));
        }
        if self.user_agent.is_some() || self.locale.is_some() {
            replies.push(session.send(emulation::SetUserAgentOverrideParams {
                accept_language: self.locale.clone(),
                ..emulation::SetUserAgentOverrideParams::new(self.user_agent.clone().unwrap_or_default())
            }));
            // Pages that share a process share its locale, and the second to set it is refused.
            session.send(emulation::SetLocaleOverrideParams { locale: self.locale.clone() });
        }
        replies.extend(
            self.timezone_id.clone().map(|id| session.send(emulation::SetTimezoneOverrideParams::new(id))),
        );
        replies.extend(self.geolocation.map(|place| {
            session.send(emulation::SetGeolocationOverrideParams {
                latitude: Some(place.latitude),
                longitude: Some(place.longitude),
                accuracy: Some(place.accuracy),
                ..Default::default()
            })
        }));
        replies.extend(self.offline.map(|offline| {
            let conditions =
                json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
            session.send_named("Network.emulateNetworkConditions", &conditions)
        }));
        replies.extend(self.extra_headers.as_ref().map(|headers| {
            session.send(network::SetExtraHttpHeadersParams::new(network::Headers::new(json!(headers))))
        }));
        replies.extend(
            self.java_script_enabled
                .map(|on| session.send(emulation::SetScriptExecutionDisabledParams::new(!on))),
        );
        replies.extend(self.bypass_csp.map(|on| session.send(page::SetBypassCspParams::new(on))));
        replies.extend(
            self.ignore_https_errors
                .map(|on| session.send(security::SetIgnoreCertificateErrorsParams::new(on))),
        );
        replies
    }

    fn media_queries(&self) -> emulation::SetEmulatedMediaParams {
        let features = [
            ("prefers-color-scheme", &self.color_scheme),
            ("prefers-reduced-motion", &self.reduced_motion),
            ("forced-colors", &self.forced_colors),
            ("prefers-contrast", &self.contrast),
        ];
        let feature =
            |(name, value): (&str, &Option<String>)| Some(emulation::MediaFeature::new(name, value.clone()?));
        let features = Some(features.into_iter().filter_map(feature).collect());
        emulation::SetEmulatedMediaParams { media: self.media.clone(), features }
    }
}
