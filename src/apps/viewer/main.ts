// The viewer: joins the page's controls to a session.
import { listPipes, type SettingName, type Settings, settingsTable } from '../../index.js';
import { type Camera, type EnvironmentImage, loadEnvironment, type Model } from '../../scene/index.js';
import { planScene } from '../setup/scene-plan.js';
import { lookFlagsOf, MANIFEST_PATH, type Manifest, type ViewerFlags } from './manifest.js';
import { loadDropped, loadServed } from './models.js';
import { bindCamera } from './orbit-input.js';
import { bindChoice, bindFiles, bindPipes, download, element, showMessage } from './page.js';
import { Session } from './session.js';
import { TimelinePanel } from './timeline/panel.js';

/** What the viewer shows. It outlasts a session. */
interface Contents {
  readonly models: readonly Model[];
  readonly image: EnvironmentImage | undefined;
  readonly flags: ViewerFlags;
}

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
const tell = (text: string) => showMessage(text, { name: 'Dismiss', run: () => showMessage('') });

class Viewer {
  readonly #settings: Partial<Settings>;
  readonly #pipes = listPipes().toSorted((a, b) => a.name.localeCompare(b.name));
  readonly #timeline = new TimelinePanel(this.#pipes.map(({ name }) => name));
  readonly #copies = element<HTMLInputElement>('copies');
  #contents: Contents;
  #session: Session | undefined;
  #changes: Promise<void> = Promise.resolve();

  constructor(contents: Contents, settings: Partial<Settings>) {
    this.#contents = contents;
    this.#settings = settings;
    this.#bindControls();
    this.#restart();
  }

  #bindControls(): void {
    const initial = (name: SettingName) => String(this.#settings[name] ?? settingsTable[name].default);
    bindChoice('threads', initial('threads'), (threads) => {
      this.#settings.threads = threads as Settings['threads'];
      this.#restart();
    });
    for (const name of ['pipeMode', 'frameLag'] as const)
      bindChoice(name, initial(name), (value) => this.#set(name, Number(value) as Settings[typeof name]));
    bindPipes(this.#pipes, () => this.#timeline.resume());
    bindFiles((files) =>
      this.#change(async () => {
        showMessage('Loading…');
        const { flags, image } = this.#contents;
        const models = await loadDropped(files);
        await this.#show({ models, image, flags: lookFlagsOf(flags) });
      }),
    );
    this.#copies.addEventListener('change', () => {
      const copies = this.#copies.valueAsNumber;
      if (!this.#copies.reportValidity()) return;
      this.#change(() => this.#show({ ...this.#contents, flags: { ...this.#contents.flags, copies } }));
    });
    element('stall').addEventListener('click', () => this.#session?.stall());
    element('trace').addEventListener('click', () => {
      if (this.#session) download('renderpipe-trace.json', this.#session.runtime.trace());
    });
    bindCamera(element('picture'), {
      orbit: () => this.#session?.player?.orbit(),
      resetCamera: () => this.#session?.player?.resetCamera(),
    });
  }

  /** Queues a change. Each is asynchronous, and must end before the next begins. */
  #change(change: () => Promise<void> | void): void {
    this.#changes = this.#changes.then(change).catch((error) => tell(messageOf(error)));
  }

  #set<Name extends SettingName>(name: Name, value: Settings[Name]): void {
    this.#settings[name] = value;
    this.#change(() => this.#session?.runtime.set(name, value));
    this.#timeline.resume();
  }

  async #show(contents: Contents, camera?: Camera): Promise<void> {
    const { clientWidth, clientHeight } = element('picture');
    const size = { width: clientWidth || 1, height: clientHeight || 1 };
    const plan = await planScene(contents.models, { ...contents.flags, size }, contents.image);
    this.#session?.show(plan, camera);
    this.#contents = contents;
    this.#copies.value = String(plan.copies);
    element('title').textContent = contents.models.map(({ name }) => name).join(', ') || 'Demo scene';
    this.#timeline.resume();
    tell(plan.warnings.join('\n'));
  }

  async #close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    this.#timeline.stop();
    await session?.close();
  }

  #restart(): void {
    this.#change(async () => {
      const camera = this.#session?.player?.movedCamera;
      showMessage('Starting the threads…');
      await this.#close();
      try {
        const onError = (error: Error) => tell(error.message);
        const session = await Session.open(element('picture'), this.#contents.flags, this.#settings, onError);
        const { name, type } = session.device;
        this.#session = session;
        this.#timeline.start();
        element('device').textContent = type === 'software' ? `Software GPU, so slow: ${name}` : name;
        await this.#show(this.#contents, camera);
        session.run().catch((error) => this.#change(() => this.#fail(error)));
      } catch (error) {
        await this.#fail(error);
      }
    });
  }

  async #fail(error: unknown): Promise<void> {
    await this.#close();
    showMessage(messageOf(error), { name: 'Start again', run: () => this.#restart() });
  }
}

try {
  const { models, environment, flags, settings }: Manifest = await (await fetch(MANIFEST_PATH)).json();
  const [image, ...loaded] = await Promise.all([
    environment === undefined ? undefined : loadEnvironment(environment),
    ...models.map(loadServed),
  ]);
  new Viewer({ models: loaded, image, flags }, { ...settings });
} catch (error) {
  showMessage(messageOf(error));
}
