/** For load.cts, which as CommonJS would find a package's entry for `require`. */
export const resolve = (id: string): string => import.meta.resolve(id);
