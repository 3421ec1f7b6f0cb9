import type { Settings } from '../../../index.js';
import type { ScenePlan } from '../../setup/api.js';
import type { Contents, Sources } from '../contents.js';
import type { Session } from '../session.js';

/** What the panels show. */
export interface PageState {
  readonly sources: Sources;
  readonly contents: Contents;
  readonly plan: ScenePlan;
  readonly settings: Partial<Settings>;
  /** Undefined while there is no session. */
  readonly running:
    | { readonly mode: Session['runtime']['mode']; readonly device: Session['device'] }
    | undefined;
}
