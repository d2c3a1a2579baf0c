// GitHub's own OpenAPI description: which operation a request is, and whether a message conforms.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
// Ajv takes `nullable` only beside a `type`. Dropping the others makes it stricter, never laxer.
const spec = JSON.parse(readFileSync(file, 'utf8'), (_, value) => {
  if (value?.nullable === true && !value.type) delete value.nullable;
  return value;
});

const ajv = new Ajv({ strict: false, validateSchema: false, logger: false, code: { optimize: false } });
addFormats(ajv);
for (const [name, schema] of Object.entries(spec.components.schemas)) {
  ajv.addSchema(JSON.parse(JSON.stringify(schema).replaceAll('"#/components/schemas/', '"')), name);
}
const validators = new Map();

/** @param {any} node @returns {any} what it refers to, or itself */
const resolve = (node) => (node?.$ref ? node.$ref.split('/').slice(1).reduce((at, key) => at[key], spec) : node);

/** @param {any} holder a request body or a response @returns {any} */
const schemaOf = (holder) => resolve(holder)?.content?.['application/json']?.schema;

/**
 * @param {any} schema
 * @param {unknown} value
 * @returns {string[]} what is wrong with the value
 */
function faults(schema, value) {
  if (!validators.has(schema)) {
    validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components/schemas/', '"'))));
  }
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

const operations = Object.entries(spec.paths).flatMap(([template, methods]) => {
  const pattern = new RegExp(`^${template.replace(/\{([^}]+)\}/g, (_, name) => `(?<${name.replace(/\W/g, '_')}>[^/]+)`)}$`);
  return Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), pattern, operation }));
});

/**
 * @param {string} method
 * @param {string} path
 * @param {string[]} known the ids of the operations that are served
 * @returns {{ operation: any, params: Record<string, string> } | undefined}
 */
export function route(method, path, known) {
  const found = operations.find(
    (each) => each.method === method && known.includes(each.operation.operationId) && each.pattern.test(path),
  );
  if (!found) return undefined;
  const params = Object.entries(found.pattern.exec(path).groups).map(([name, raw]) => [name, decodeURIComponent(raw)]);
  return { operation: found.operation, params: Object.fromEntries(params) };
}

/**
 * @param {any} operation
 * @param {Record<string, string>} values the parameters of the path and the query
 * @param {unknown} body
 * @returns {string[]}
 */
export function requestFaults(operation, values, body) {
  const declared = operation.parameters.map(resolve);
  const inParameters = Object.entries(values).flatMap(([name, value]) => {
    const schema = declared.find((parameter) => parameter.name === name)?.schema;
    return schema ? faults(schema, schema.type === 'integer' ? Number(value) : value) : [`no parameter ${name}`];
  });
  const schema = schemaOf(operation.requestBody);
  if (!schema) return body === undefined ? inParameters : [...inParameters, 'takes no body'];
  const unknown = Object.keys(body ?? {}).filter((key) => !(key in schema.properties));
  return [...inParameters, ...faults(schema, body), ...unknown.map((key) => `no field ${key}`)];
}

/**
 * @param {any} operation
 * @param {number} status
 * @param {unknown} body
 * @returns {string[]}
 */
export function replyFaults(operation, status, body) {
  if (status >= 400) return faults(spec.components.schemas['basic-error'], body);
  if (!operation.responses[status]) return [`never answers ${status}`];
  const schema = schemaOf(operation.responses[status]);
  return schema ? faults(schema, body) : [];
}

/**
 * The fields that the stand-in cares about, with fillers for the others that the schema requires.
 * @param {any} node a schema
 * @param {any} value
 * @returns {any}
 */
function fill(node, value) {
  const schema = resolve(node);
  if (value === null || (value === undefined && schema.nullable && !schema.enum)) return null;
  const choice = schema.oneOf ?? schema.anyOf ?? schema.allOf;
  if (choice && !schema.properties) return fill(choice[0], value);
  if (schema.type === 'array') return (value ?? []).map((item) => fill(schema.items, item));
  if (schema.type === 'object') {
    const keys = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries([...keys].map((key) => [key, fill(schema.properties[key] ?? {}, value?.[key])]));
  }
  const byFormat = { uri: 'https://example.com/', 'date-time': '2026-01-01T00:00:00Z' }[schema.format];
  return value ?? schema.enum?.[0] ?? byFormat ?? { integer: 1, number: 1, boolean: false }[schema.type] ?? '';
}

/**
 * @param {any} operation
 * @param {number} status
 * @param {unknown} body
 * @returns {unknown}
 */
export function completed(operation, status, body) {
  const schema = status < 400 && schemaOf(operation.responses[status]);
  return schema ? fill(schema, body) : body;
}
