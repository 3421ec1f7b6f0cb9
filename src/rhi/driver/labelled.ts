/** What every resource's description has. */
export interface Labelled<Kind extends string> {
  kind: Kind;
  label: string;
}
