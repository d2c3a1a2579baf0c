//! The preview deployment to record against, where the workflow names one.

use url::Url;

use super::Job;
use super::target::Target;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Preview {
    /// diffproof starts the app itself.
    None,
    /// The commit has not been deployed to this environment yet.
    Awaited(String),
    At(Url),
}

impl Preview {
    pub(super) fn of(job: &Job, target: &Target) -> Result<Self> {
        let address = match (&job.options.base_url, &job.options.preview) {
            // A preview shows the pull request, and not the tree that the queue will merge.
            _ if target.group.is_some() => return Ok(Self::None),
            (Some(template), _) => template
                .replace("{pull}", &target.pull.number.to_string())
                .replace("{commit}", target.commit()),
            (_, Some(environment)) => match job.api.deployed_url(target.commit(), environment)? {
                Some(address) if !address.is_empty() => address,
                _ => return Ok(Self::Awaited(environment.clone())),
            },
            _ => return Ok(Self::None),
        };
        let url = crate::text::web_url(&address);
        url.map(Self::At).ok_or_else(|| {
            Error::usage(format!("the preview's address, {address}, is not a web URL"))
                .hint("write the whole URL, such as https://pr-{pull}.example.com")
        })
    }

    pub(super) fn url(&self) -> Option<&Url> {
        if let Self::At(url) = self { Some(url) } else { None }
    }
}
