// Given a schema's path and a JSON list of documents, prints whether each is valid. Ajv also checks the schema.
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const [schemaPath, documents] = process.argv.slice(2);
const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(readFileSync(schemaPath, 'utf8')));
console.log(JSON.stringify(JSON.parse(documents).map((/** @type {unknown} */ document) => validate(document))));
