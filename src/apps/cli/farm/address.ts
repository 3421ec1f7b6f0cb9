import { RenderpipeError } from '../../../core.js';

export interface Address {
  /** The URL without its user and password. Messages use nothing else. */
  readonly name: string;
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly username?: string;
  readonly password?: string;
  readonly tls?: { readonly servername?: string };
}

const DEFAULT_PORT = 6379;

/** Its error does not repeat the text, since in a URL with a mistake any part may be the password. */
export function parseAddress(text: string): Address {
  try {
    const { protocol, host, hostname, port, pathname, username, password, search, hash } = new URL(text);
    const db = pathname.match(/^(?:\/(\d{0,9}))?$/);
    if (/^rediss?:$/.test(protocol) && hostname && db && !search && !hash) {
      // A server that holds several names picks its certificate by this one, which may not be an IP address.
      const servername = /^[\d.]+$|^\[/.test(hostname) ? undefined : hostname;
      return {
        name: `${protocol}//${host}${db[1] ? pathname : ''}`,
        host: hostname.replace(/^\[|\]$/g, ''),
        port: port ? Number(port) : DEFAULT_PORT,
        db: Number(db[1] ?? 0),
        username: decodeURIComponent(username) || undefined,
        password: decodeURIComponent(password) || undefined,
        tls: protocol === 'rediss:' ? { servername } : undefined,
      };
    }
  } catch {
    // The same words serve for every mistake.
  }
  throw new RenderpipeError(
    'RP_BAD_FLAG',
    "the queue's URL cannot be read. Use redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. " +
      'In a password, write / as %2F, # as %23, ? as %3F and % as %25.',
  );
}
