//! What `--sign` adds to `approve`, `unlock`, `waive` and `verify`.

use super::Output;
use crate::digest;
use crate::error::{Error, Result};
use crate::evidence::Results;
use crate::git::Repo;
use crate::hooks::signed::{Receipt, Signer, standing_digests, with_sign};
use crate::ledger::DecisionKind;
use crate::report::style::{COMMAND, WAIT, paint};
use crate::text::printable;
use crate::verify::Case;

pub(super) fn announce(receipt: &Receipt, output: Output) {
    output.progress(&format!(
        "Signed the {}. Send it with {}",
        receipt.noun,
        paint(COMMAND, format!("`{}`", receipt.push))
    ));
    if let Some(objection) = &receipt.objection {
        warn(objection, output);
    }
}

pub(super) fn results(signer: &Signer, case: &Case, results: &mut Results, output: Output) -> Result<()> {
    match signer.results(case, results)? {
        Some(receipt) => announce(&receipt, output),
        None => output.progress("No workflow has run, so there is no result to sign."),
    }
    results.next = with_sign(&results.next);
    Ok(())
}

/// A signed decision outlives its row in the ledger. Says whether one was revoked.
pub(super) fn revoke(kind: DecisionKind, prefix: &str, sign: bool, output: Output) -> Result<bool> {
    // The ledger alone can be edited from any folder.
    let repo = match Repo::discover() {
        Err(_) if !sign => return Ok(false),
        repo => repo?,
    };
    let mut digests = standing_digests(&repo, kind, prefix)?;
    if !sign {
        for digest in digests {
            let command = format!("diffproof {} {digest} --revoke --sign", kind.verb());
            warn(&format!("It was also signed, and that stands until you run `{command}`."), output);
        }
        return Ok(false);
    }
    // The note may be on the server only, where a whole digest still names it.
    digests.extend((prefix.len() == digest::of_bytes(b"").len()).then(|| prefix.to_owned()));
    if digests.is_empty() {
        let unknown = format!("this clone has nothing signed whose digest starts with {prefix}");
        return Err(Error::usage(unknown).hint("give the whole digest"));
    }
    let signer = Signer::of(&repo)?;
    for digest in &digests {
        announce(&signer.revocation(kind, digest)?, output);
    }
    Ok(true)
}

fn warn(text: &str, output: Output) {
    output.progress(&format!("{}: {}", paint(WAIT, "warning"), printable(text)));
}
