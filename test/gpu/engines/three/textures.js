import { Document, NodeIO } from '@gltf-transform/core';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as THREE from 'three/webgpu';
import { checkerboard, encodePng, ramps } from '../images.js';

async function mipmaps(stage, isOn) {
  await stage.start();
  const { data, width, height } = checkerboard(256);
  const map = Object.assign(new THREE.DataTexture(new Uint8Array(data), width, height), {
    generateMipmaps: isOn,
    minFilter: isOn ? THREE.LinearMipmapLinearFilter : THREE.LinearFilter,
    magFilter: THREE.LinearFilter,
    colorSpace: THREE.SRGBColorSpace,
    needsUpdate: true,
  });
  stage.addFloor(new THREE.MeshBasicMaterial({ map }), 9);
  return stage.finish();
}

/** An ImageData and a decoded ImageBitmap, each as it is and flipped. */
async function images(stage, isOn) {
  await stage.start();
  const image = ramps();
  const sources = [
    new ImageData(image.data, image.width, image.height),
    await createImageBitmap(new Blob([encodePng(image)], { type: 'image/png' })),
  ];
  for (const [column, source] of sources.entries()) {
    for (const row of [0, 1]) {
      const map = Object.assign(new THREE.Texture(source), { flipY: isOn && row === 1, needsUpdate: true });
      if (column === 1) map.colorSpace = THREE.SRGBColorSpace;
      const position = [column * 1.4 - 0.7, row * 1.4 - 0.7, 0];
      stage.addMesh(new THREE.PlaneGeometry(1.3, 1.3), new THREE.MeshBasicMaterial({ map }), position);
    }
  }
  return stage.finish();
}

function writeBoxGlb(isTextured) {
  const document = new Document();
  const buffer = document.createBuffer();
  const box = new THREE.BoxGeometry(1.7, 1.7, 1.7);
  const accessor = (type, { array }) => document.createAccessor('', buffer).setType(type).setArray(array);
  const material = document.createMaterial().setMetallicFactor(0);
  if (isTextured)
    material.setBaseColorTexture(
      document.createTexture().setMimeType('image/png').setImage(encodePng(ramps())),
    );
  const primitive = document
    .createPrimitive()
    .setMaterial(material)
    .setIndices(accessor('SCALAR', box.index))
    .setAttribute('POSITION', accessor('VEC3', box.attributes.position))
    .setAttribute('NORMAL', accessor('VEC3', box.attributes.normal))
    .setAttribute('TEXCOORD_0', accessor('VEC2', box.attributes.uv));
  document
    .createScene()
    .addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
  return new NodeIO().writeBinary(document);
}

/** Loaded by URL, which needs ProgressEvent. `compileAsync` makes its pipeline with `createRenderPipelineAsync`. */
async function gltf(stage, isOn) {
  const renderer = await stage.start();
  stage.addLights();
  const url = URL.createObjectURL(new Blob([await writeBoxGlb(isOn)]));
  stage.add((await new GLTFLoader().loadAsync(url)).scene).rotation.y = 0.7;
  URL.revokeObjectURL(url);
  await renderer.compileAsync(stage.scene, stage.camera);
  return stage.finish();
}

export const textureScenes = { mipmaps, images, gltf };
