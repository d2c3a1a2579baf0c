// One repository on the stand-in: what people do to it, and what the REST API answers about it.

/** @typedef {{ params: Record<string, string>, query: Record<string, string>, body: any, login: string }} Call */
/** @typedef {[number, unknown?]} Answer a status and a body */

const NOT_FOUND = [404, { message: 'Not Found' }];
const MAX_COMMENT = 65536;
const MAX_DESCRIPTION = 140;

/** @param {string} login */
const user = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

/** @param {string} message @returns {Answer} */
const invalid = (message) => [422, { message }];

export class Repository {
  pulls = [];
  comments = [];
  statuses = [];
  deployments = [];
  artifacts = [];
  /** By login. Anyone else can only read. */
  permissions = {};
  /** Logins by `org/team`. */
  teams = {};
  /** What happens when an operation is next called: a failure, or something that a person does meanwhile. */
  surprises = [];
  requests = [];
  /** Where a request or a reply departed from the specification, or from the job's permissions. */
  violations = [];
  /** The bare repository that is served over HTTP. */
  gitDir = undefined;
  /** The folder of its one release. */
  releaseDir = undefined;
  #ticks = 0;

  /** @param {string} name as `owner/name` */
  constructor(name) {
    this.name = name;
  }

  /** @returns {{ id: number, time: string }} a new id, and a second later than the last */
  #tick() {
    this.#ticks += 1;
    return { id: this.#ticks, time: new Date(Date.UTC(2026, 0, 1, 0, 0, this.#ticks)).toISOString().replace('.000', '') };
  }

  /** @param {any} pull */
  #describe({ number, state, author, source, branch, sha, base }) {
    const repo = (name) => ({ full_name: name, default_branch: 'main' });
    const head = { ref: branch, sha, repo: repo(source) };
    return { number, state, user: user(author), head, base: { ref: base, sha: '', repo: repo(this.name) } };
  }

  /** @param {any} comment */
  static #shown({ id, body, login, created_at, updated_at, app }) {
    const html_url = `https://example.com/comments/${id}`;
    return { id, body, user: user(login), created_at, updated_at, html_url, performed_via_github_app: app ? {} : null };
  }

  /** What people and tests do. @type {Record<string, (args: any) => unknown>} */
  actions = {
    set: (fields) => void Object.assign(this, fields),
    state: () => this,
    pull: (fields) => {
      const known = this.pulls.find((pull) => pull.number === fields.number);
      if (known) Object.assign(known, fields);
      else this.pulls.push({ state: 'open', source: this.name, base: 'main', ...fields });
    },
    comment: (fields) => {
      const { id, time } = this.#tick();
      this.comments.push({ pull: 1, id, created_at: time, updated_at: time, ...fields });
      return this.comments.at(-1);
    },
    edit: ({ id, body }) => {
      const comment = this.comments.find((each) => each.id === id);
      return comment && Object.assign(comment, { body, updated_at: this.#tick().time });
    },
    delete: ({ id }) => void (this.comments = this.comments.filter((comment) => comment.id !== id)),
    surprise: (surprise) => void this.surprises.push(surprise),
  };

  /** By operation id. A list is paged afterwards. @type {Record<string, (call: Call) => Answer>} */
  operations = {
    'pulls/get': ({ params }) => {
      const pull = this.pulls.find((each) => each.number === Number(params.pull_number));
      return pull ? [200, this.#describe(pull)] : NOT_FOUND;
    },
    'pulls/list': ({ query }) => {
      const isFrom = (pull) => !query.head || query.head === `${pull.source.split('/')[0]}:${pull.branch}`;
      return [200, this.pulls.filter((pull) => pull.state === query.state && isFrom(pull)).map((pull) => this.#describe(pull))];
    },
    'issues/list-comments': ({ params }) => {
      return [200, this.comments.filter(({ pull }) => pull === Number(params.issue_number)).map(Repository.#shown)];
    },
    'issues/create-comment': ({ params, body: { body }, login }) => {
      if (body.length > MAX_COMMENT) return invalid('Body is too long');
      return [201, Repository.#shown(this.actions.comment({ pull: Number(params.issue_number), body, login }))];
    },
    'issues/update-comment': ({ params, body: { body } }) => {
      if (body.length > MAX_COMMENT) return invalid('Body is too long');
      const comment = this.actions.edit({ id: Number(params.comment_id), body });
      return comment ? [200, Repository.#shown(comment)] : NOT_FOUND;
    },
    'issues/delete-comment': ({ params }) => [204, this.actions.delete({ id: Number(params.comment_id) })],
    'repos/get-collaborator-permission-level': ({ params }) => {
      return [200, { permission: this.permissions[params.username] ?? 'read' }];
    },
    'teams/get-membership-for-user-in-org': ({ params: { org, team_slug, username } }) => {
      return this.teams[`${org}/${team_slug}`]?.includes(username) ? [200, { state: 'active' }] : NOT_FOUND;
    },
    'repos/list-commit-statuses-for-ref': ({ params }) => {
      return [200, this.statuses.filter(({ sha }) => sha === params.ref).map(({ status }) => status).reverse()];
    },
    'repos/create-commit-status': ({ params, body }) => {
      if ([...body.description].length > MAX_DESCRIPTION) return invalid('description is too long');
      this.statuses.push({ sha: params.sha, status: body });
      return [201, body];
    },
    'actions/list-workflow-run-artifacts': () => [200, { artifacts: this.artifacts }],
    'repos/list-deployments': ({ query }) => {
      const found = this.deployments.filter((each) => each.sha === query.sha && each.environment === query.environment);
      return [200, found.map(({ id }) => ({ id }))];
    },
    'repos/list-deployment-statuses': ({ params }) => {
      return [200, this.deployments.find(({ id }) => id === Number(params.deployment_id)).statuses];
    },
  };
}
