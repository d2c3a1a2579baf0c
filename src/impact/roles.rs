//! What a file is for, going by its path. A role never excuses a file that a page loads.

use super::paths;

/// A test or a story by its own name.
pub(super) fn is_test_file(path: &str) -> bool {
    let name = paths::name(path);
    let mut marks = name.split('.').skip(1).take(name.matches('.').count().saturating_sub(1));
    marks.any(|mark| {
        matches!(mark, "test" | "spec" | "cy" | "e2e" | "e2e-spec" | "stories" | "story" | "bench" | "test-d")
    })
}

pub(super) fn is_declarations(path: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"].iter().any(|end| path.ends_with(end))
}

pub(super) fn is_test(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "test",
        "tests",
        "__tests__",
        "__test__",
        "spec",
        "specs",
        "e2e",
        "cypress",
        "playwright",
        "testing",
        "__mocks__",
        "__snapshots__",
        "__fixtures__",
        "fixtures",
        "testdata",
        "test-utils",
        ".storybook",
    ];
    let (name, stem) = (paths::name(path), paths::stem(path));
    // All that lies in `public` is served, and each folder of `apps` is an app.
    let folders = || paths::dir(path).split('/').take_while(|folder| !matches!(*folder, "public" | "static"));
    let holds_tests = |(parent, folder): (&str, &str)| {
        FOLDERS.contains(&folder) && !matches!(parent, "apps" | "sites")
            || folder.ends_with("-e2e")
            || folder.ends_with("-snapshots")
    };
    let is_named_so = name.starts_with("test_")
        || stem.ends_with("_test")
        || stem.ends_with("_spec")
        || matches!(
            stem,
            "conftest" | "test" | "setupTests" | "test-setup" | "setup-tests" | "test-utils" | "tests"
        );
    let is_code = matches!(
        paths::extension(path),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "py" | "go" | "rb" | "rs"
    );
    is_test_file(path)
        || name.ends_with(".snap")
        || is_named_so && is_code
        || std::iter::once("").chain(folders()).zip(folders()).any(holds_tests)
}

fn is_prose(path: &str) -> bool {
    matches!(
        paths::extension(path).to_ascii_lowercase().as_str(),
        "md" | "markdown" | "mdx" | "mdc" | "rst" | "adoc"
    )
}

/// A README, a licence or one of their kin.
pub(super) fn is_project_document(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "readme",
        "license",
        "licence",
        "copying",
        "notice",
        "authors",
        "changelog",
        "contributing",
        "codeowners",
    ];
    let is_text = is_prose(path) || matches!(paths::extension(path), "" | "txt");
    is_text && NAMES.contains(&paths::stem(path).to_ascii_lowercase().as_str())
}

fn is_documentation(path: &str) -> bool {
    let is_picture =
        matches!(paths::extension(path), "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp" | "pdf" | "txt");
    let in_folder = |names: &[&str]| paths::dir(path).split('/').any(|folder| names.contains(&folder));
    let is_content = in_folder(&["content", "posts", "_posts", "blog", "public", "static"]);
    is_project_document(path)
        || !is_content && (is_prose(path) || is_picture && in_folder(&["docs", "doc", "screenshots"]))
}

fn is_tooling(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        ".github",
        ".gitlab",
        ".circleci",
        ".buildkite",
        ".ci",
        ".vscode",
        ".idea",
        ".zed",
        ".husky",
        ".changeset",
        ".devcontainer",
        ".claude",
        ".cursor",
        ".codex",
        ".gemini",
        ".agents",
    ];
    const TOOLS: &[&str] = &[
        "eslint",
        "eslintrc",
        "eslintignore",
        "prettier",
        "prettierrc",
        "prettierignore",
        "stylelint",
        "stylelintrc",
        "stylelintignore",
        "biome",
        "oxlintrc",
        "editorconfig",
        "gitignore",
        "gitattributes",
        "gitkeep",
        "mailmap",
        "git-blame-ignore-revs",
        "gitlab-ci",
        "travis",
        "commitlint",
        "commitlintrc",
        "lint-staged",
        "lintstagedrc",
        "lefthook",
        "pre-commit-config",
        "markdownlint",
        "cspell",
        "renovate",
        "renovaterc",
        "codecov",
        "knip",
        "jest",
        "vitest",
        "playwright",
        "cypress",
        "karma",
        "mocharc",
        "pytest",
        "cursorrules",
        "all-contributorsrc",
        "agentignore",
        "workflow-map",
        "crowdin",
        "releaserc",
    ];
    let name = paths::name(path);
    let is_sample =
        name.starts_with(".env") && ["example", "sample", "template"].contains(&paths::extension(name));
    is_sample
        || TOOLS.contains(&paths::stem(name).trim_start_matches('.'))
        || path.split('/').any(|folder| FOLDERS.contains(&folder))
}

/// Why a file that no page loads needs no QA, if its path says so.
pub(super) fn excuse(path: &str) -> Option<&'static str> {
    if is_test(path) {
        Some("a test")
    } else if is_documentation(path) {
        Some("documentation that no page loads")
    } else if is_tooling(path) {
        Some("configuration of a development tool")
    } else {
        None
    }
}

pub(super) fn is_translation(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "locales",
        "locale",
        "i18n",
        "l10n",
        "intl",
        "lang",
        "langs",
        "languages",
        "messages",
        "translations",
        "dictionaries",
    ];
    matches!(paths::extension(path), "json" | "json5" | "yaml" | "yml" | "po" | "ftl" | "xlf" | "properties")
        && paths::dir(path).split('/').any(|folder| FOLDERS.contains(&folder))
}

pub(super) fn defines_collections(path: &str) -> bool {
    ["content.config", "content/config"].iter().any(|end| paths::without_extension(path).ends_with(end))
}

pub(super) fn is_schema(path: &str) -> bool {
    let in_migrations = paths::dir(path).split('/').any(|folder| matches!(folder, "migrations" | "drizzle"));
    matches!(paths::extension(path), "prisma" | "sql")
        || in_migrations && matches!(paths::extension(path), "js" | "ts" | "cjs" | "mjs" | "json" | "toml")
}

/// Files that a browser asks for without being told to.
pub(super) fn is_site_icon(path: &str) -> bool {
    ["favicon", "apple-touch-icon", "android-chrome"].iter().any(|start| paths::name(path).starts_with(start))
}
