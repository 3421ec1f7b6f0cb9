// What a timeline shows, as plain data. The viewer makes it from a running trace, and `inspect` from a trace's file.
//
//             mark      mark
//   lane  ①▇▇▇▇│▇▇▇ bar ▇│▇▇▇      ⌇  ▇▇▇▇▇▇     row 0
//              │░▇▇░░░▇▇░│         ⌇   ▇▇        row 1
//      badge     shading          fold

/** Times are in milliseconds. */
export interface Interval {
  readonly begin: number;
  readonly end: number;
}

export interface Bar extends Interval {
  /** The CSS classes that give the bar its look. They must never come from a trace. */
  readonly className: string;
  /** What the bar is called, longest first. The tooltip shows the first, and the bar the longest that fits. */
  readonly labels: readonly string[];
  /** A further line for the tooltip. */
  readonly detail?: string;
  /** Leaves the label off the bar, because others are painted over it. */
  readonly isCovered?: boolean;
}

/** Bars on one row of a lane, sorted by `begin`. One that lies inside an earlier one is not drawn. */
export interface Track {
  readonly row: number;
  readonly bars: readonly Bar[];
}

/** One thread. */
export interface Lane {
  readonly name: string;
  /** Shown under the name. */
  readonly caption?: string;
  /** In the order painted. Several may share a row. */
  readonly tracks: readonly Track[];
}

/** A run of lanes, by index, with both ends included. */
export interface LaneRange {
  readonly firstLane: number;
  readonly lastLane: number;
}

/** A tint behind the bars. */
export interface Shading extends Interval, LaneRange {}

/** A labelled line, from above the first lane down to the end of `lastLane`. */
export interface Mark {
  readonly time: number;
  readonly lastLane: number;
  readonly label: string;
  readonly className: string;
}

/** A number in a circle, which text beside the chart refers to. */
export interface Badge {
  readonly time: number;
  readonly lane: number;
  readonly number: number;
}

export interface Timeline {
  /** The part of time that fills the chart's width. */
  readonly shown: Interval;
  readonly lanes: readonly Lane[];
  /**
   * When given, long gaps between these intervals are folded away, and a scale bar shows the scale. Otherwise time
   * runs evenly, over a grid.
   */
  readonly work?: readonly Interval[];
  readonly shadings?: readonly Shading[];
  readonly marks?: readonly Mark[];
  readonly badges?: readonly Badge[];
}

/** The sizes of a chart's parts, in CSS pixels. */
export interface Metrics {
  /** The column of the lanes' names. */
  readonly namesWidth: number;
  readonly rightMargin: number;
  /** Above and below a lane's rows. */
  readonly lanePadding: number;
  readonly barHeight: number;
  /** A shorter bar is drawn this wide, so that it can be seen. */
  readonly minBarWidth: number;
  readonly barRadius: number;
  /** A bar this wide shows the start of a label that does not fit. By default labels are whole or absent. */
  readonly cutLabelsFrom?: number;
  /** The widest that a fold may be. */
  readonly foldWidth?: number;
}
