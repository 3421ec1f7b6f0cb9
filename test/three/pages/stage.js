// What several applications draw.
import * as T from 'three';
import { box, put } from './apps.js';

/** A floor, three shapes and two lights. Returns what moves them. */
export function stage({ scene }, Material = T.MeshLambertMaterial) {
  const floor = put(scene, box('gray', Material), 0, -1.2);
  floor.scale.set(8, 0.1, 8);
  const cube = put(scene, box('orange', Material), -1.2);
  const knot = put(
    scene,
    new T.Mesh(new T.TorusKnotGeometry(0.5, 0.2, 24, 6), new Material({ color: 'cyan' })),
    1.2,
  );
  const lamp = put(scene, box('white'), 0, 1.5, -1);
  lamp.scale.setScalar(0.5);
  const sun = put(scene, new T.DirectionalLight('white', 2), 2, 4, 3);
  scene.add(new T.HemisphereLight('white', 'brown', 0.6));
  floor.receiveShadow = cube.castShadow = knot.castShadow = true;
  sun.shadow.mapSize.set(128, 128);
  const move = () => {
    cube.rotateY(0.3).position.y += 0.1;
    knot.rotateX(0.4);
  };
  return Object.assign(move, { floor, cube, knot, lamp, sun });
}

/** A material that shows `expression`, of `at` and the texture `map`. */
export const screenMaterial = (expression, uniforms, declarations = 'uniform sampler2D map;') =>
  new T.ShaderMaterial({
    uniforms: Object.fromEntries(Object.entries(uniforms).map(([name, value]) => [name, { value }])),
    vertexShader:
      'varying vec2 at; void main() { at = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }',
    fragmentShader: `varying vec2 at; ${declarations} void main() { gl_FragColor = ${expression}; }`,
  });

export const panel = (material, size = 2) => new T.Mesh(new T.PlaneGeometry(size, size), material);

export function drawInto(renderer, target, scene, camera, ...place) {
  renderer.setRenderTarget(target, ...place);
  renderer.render(scene, camera);
  renderer.setRenderTarget(null);
}
