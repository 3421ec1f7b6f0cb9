const ALL = 'graphics compute transfer';

/** Queue families in the shapes that these vendors' drivers offer: abilities, and how many queues. */
export const queueFamilies = {
  NVIDIA: [
    [ALL, 16],
    ['transfer', 2],
    ['compute transfer', 8],
    ['transfer video', 1],
    ['transfer video', 1],
  ],
  'AMD on Windows': [
    [ALL, 1],
    ['compute transfer', 2],
    ['transfer', 2],
    ['video', 1],
  ],
  'AMD with Mesa': [
    [ALL, 1],
    ['compute transfer', 4],
    ['video', 1],
    ['', 1],
  ],
  'Intel Arc': [
    [ALL, 1],
    ['compute transfer', 1],
    ['transfer', 1],
    ['video', 2],
  ],
  'Intel integrated': [[ALL, 1]],
  Mali: [[ALL, 2]],
};
