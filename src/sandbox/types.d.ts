import './api/tasks.js';

declare module './api/tasks.js' {
  // The API's classes get their methods from tables, and their state from the browser's events.
  interface ApiObject {
    [member: string]: any;
  }
}

declare global {
  interface Error {
    /** What was waited for. */
    log?: string[];
    /** Present on a failed assertion. */
    matcherResult?: Fields;
  }
  interface ErrorConstructor {
    stackTraceLimit: number;
  }
}
