export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A pipe's body sent a command to another pipe. */
    RP_CROSS_PIPE: true;
    /** A command that needs the immediate list was sent to a pipe. */
    RP_IMMEDIATE_ON_PIPE: true;
    /** Queue memory is at its limit, and this producer cannot wait. */
    RP_QUEUE_FULL: true;
    /** A command can never fit the limit. */
    RP_COMMAND_TOO_LARGE: true;
    /** A command list is bound, closed or submitted at the wrong time. */
    RP_LIST_STATE: true;
    /** A pipe's table was touched from outside while the pipe was replaying. */
    RP_TABLE_OWNER: true;
  }
}
