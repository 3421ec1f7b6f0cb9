import * as THREE from 'three/webgpu';

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** A small mesh keeps its matrices in a uniform buffer, and a large one in vertex attributes. */
async function instancing(stage, isOn) {
  await stage.start();
  stage.addLights();
  for (const [count, size, radius] of [
    [12, 0.3, 0.8],
    [1200, 0.06, 1.5],
  ]) {
    const geometry = new THREE.BoxGeometry(size, size, size);
    const mesh = stage.add(new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial(), count));
    for (const index of range(count)) {
      const position = new THREE.Vector3().setFromCylindricalCoords(radius, index * 2.4, index / count - 0.5);
      mesh.setMatrixAt(index, new THREE.Matrix4().makeRotationY(index).setPosition(position));
      mesh.setColorAt(index, new THREE.Color().setHSL(index / count, 0.8, 0.5));
    }
    if (!isOn) mesh.count = 1;
  }
  return stage.finish();
}

async function skinning(stage, isOn) {
  await stage.start();
  const geometry = new THREE.CylinderGeometry(0.3, 0.3, 2.4, 12, 12);
  const { position } = geometry.attributes;
  const upper = range(position.count).map((index) =>
    THREE.MathUtils.smoothstep(position.getY(index), -0.6, 0.6),
  );
  geometry.setAttribute(
    'skinIndex',
    new THREE.Uint16BufferAttribute(
      upper.flatMap(() => [0, 1, 0, 0]),
      4,
    ),
  );
  const weights = upper.flatMap((weight) => [1 - weight, weight, 0, 0]);
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(weights, 4));
  const bones = [new THREE.Bone(), new THREE.Bone()];
  const mesh = stage.add(new THREE.SkinnedMesh(geometry, new THREE.MeshNormalMaterial()));
  mesh.add(bones[0].add(bones[1])).bind(new THREE.Skeleton(bones));
  stage.draw();
  if (isOn) bones[1].rotation.z = 1.1;
  return stage.finish();
}

async function morphs(stage, isOn) {
  await stage.start();
  const geometry = new THREE.SphereGeometry(0.8, 16, 12);
  const targets = [geometry.clone().scale(2, 0.5, 1), geometry.clone().translate(0, 1, 0)];
  geometry.morphAttributes.position = targets.map(({ attributes }) => attributes.position);
  geometry.morphAttributes.normal = targets.map(({ attributes }) => attributes.normal);
  const mesh = stage.addMesh(geometry, new THREE.MeshNormalMaterial());
  stage.draw();
  if (isOn) mesh.morphTargetInfluences.splice(0, 2, 0.8, 0.4);
  return stage.finish();
}

function spiral(count, turn, radius) {
  const points = range(count).map((index) =>
    new THREE.Vector3().setFromCylindricalCoords(radius, index * turn, (index / count) * 2 - 1),
  );
  const colors = range(count).flatMap((index) => new THREE.Color().setHSL(index / count, 1, 0.6).toArray());
  return new THREE.BufferGeometry()
    .setFromPoints(points)
    .setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));
}

/** A strip, a list, and a dashed strip, which discards fragments. */
async function lines(stage, isOn) {
  await stage.start();
  const solid = new THREE.LineBasicMaterial({ vertexColors: true, visible: isOn });
  const dashed = new THREE.LineDashedMaterial({ dashSize: 0.2, gapSize: 0.1 });
  stage.add(new THREE.Line(spiral(60, 0.3, 0.5), solid));
  stage.add(new THREE.LineSegments(spiral(60, 0.3, 1), solid));
  stage.add(new THREE.Line(spiral(40, 0.3, 1.4), dashed)).computeLineDistances();
  return stage.finish();
}

async function points(stage, isOn) {
  await stage.start();
  const material = new THREE.PointsMaterial({ vertexColors: true, visible: isOn });
  stage.add(new THREE.Points(spiral(1500, 2.4, 1.2), material));
  return stage.finish();
}

async function sprites(stage, isOn) {
  await stage.start();
  stage.addKnot();
  for (const index of range(isOn ? 4 : 0)) {
    const blending = index % 2 ? THREE.AdditiveBlending : THREE.NormalBlending;
    const color = new THREE.Color().setHSL(index / 4, 1, 0.5);
    const material = new THREE.SpriteMaterial({ color, blending, opacity: 0.6, rotation: index * 0.4 });
    stage.add(new THREE.Sprite(material), [index * 0.6 - 0.9, 0.3, index * 0.4]);
  }
  return stage.finish();
}

export const geometryScenes = { instancing, skinning, morphs, lines, points, sprites };
