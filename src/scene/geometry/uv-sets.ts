import { quote, RenderpipeError } from '../../core.js';
import { MAX_UV_SETS, type Model, type TextureMap } from '../../model/index.js';

/** The loader keeps its models within the limit, but a program may build one by hand. */
export function checkUvSets({ name, materials, meshes }: Model): void {
  const refuse = (problem: string): never => {
    throw new RenderpipeError(
      'RP_MODEL_TOO_LARGE',
      `${quote(name)}: ${problem}, and the limit is ${MAX_UV_SETS} sets, from 0. Let some maps share a set.`,
    );
  };
  for (const [index, material] of materials.entries()) {
    for (const [member, value] of Object.entries(material)) {
      const uvSet = (value as Partial<TextureMap> | undefined)?.uvSet ?? 0;
      if (uvSet >= MAX_UV_SETS)
        refuse(`the ${member} of material ${index} (${quote(material.name)}) uses UV set ${uvSet}`);
    }
  }
  for (const [index, mesh] of meshes.entries()) {
    for (const { uvs } of mesh.primitives)
      if (uvs.length > MAX_UV_SETS) refuse(`mesh ${index} (${quote(mesh.name)}) has ${uvs.length} UV sets`);
  }
}
