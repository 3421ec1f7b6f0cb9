import * as BABYLON from '@babylonjs/core';
import { checkerboard, encodePng, ramps } from '../images.js';

const { Color3, Texture } = BABYLON;

/** With a PNG, and with every feature and limit that the adapter offers. */
async function standard(stage, isOn) {
  const scene = await stage.start({ enableAllFeatures: true, setMaximumLimits: true });
  const png = { buffer: encodePng(ramps()), mimeType: 'image/png' };
  const material = stage.material({
    diffuseTexture: isOn ? new Texture('data:ramps.png', scene, png) : null,
  });
  stage.addKnot(material);
  stage.addFloor(material, 4);
  return stage.finish();
}

async function pbr(stage, isOn) {
  const scene = await stage.start();
  stage.sun.intensity = 3;
  const { data, width } = ramps();
  const faces = Array.from({ length: 6 }, () => new Uint8Array(data));
  const { TEXTUREFORMAT_RGBA, TEXTURETYPE_UNSIGNED_BYTE } = BABYLON.Constants;
  const sky = new BABYLON.RawCubeTexture(
    scene,
    faces,
    width,
    TEXTUREFORMAT_RGBA,
    TEXTURETYPE_UNSIGNED_BYTE,
    true,
  );
  const material = Object.assign(new BABYLON.PBRMaterial('pbr', scene), {
    albedoColor: new Color3(1, 0.8, 0.5),
    metallic: 0.8,
    roughness: 0.35,
    reflectionTexture: isOn ? sky : null,
  });
  material.clearCoat.isEnabled = isOn;
  stage.addKnot(material);
  return stage.finish();
}

async function mipmaps(stage, isOn) {
  const scene = await stage.start();
  const { data, width, height } = checkerboard(256);
  const diffuseTexture = BABYLON.RawTexture.CreateRGBATexture(
    new Uint8Array(data),
    width,
    height,
    scene,
    isOn,
  );
  stage.addFloor(stage.material({ diffuseTexture, specularColor: Color3.Black() }), 9);
  return stage.finish();
}

/** Instances, and thin instances with a colour each. */
async function instances(stage, isOn) {
  const scene = await stage.start();
  const material = stage.material();
  const box = Object.assign(BABYLON.CreateBox('box', { size: 0.35 }, scene), { material });
  const ball = Object.assign(BABYLON.CreateIcoSphere('ball', { radius: 0.2, subdivisions: 1 }, scene), {
    material,
  });
  const [matrices, colors] = [[], []];
  for (let index = 0; index < (isOn ? 12 : 1); index++) {
    const [x, z] = [Math.cos((index * Math.PI) / 6), Math.sin((index * Math.PI) / 6)];
    box.createInstance(`box ${index}`).position.set(x * 1.5, -0.3, z * 1.5);
    matrices.push(...BABYLON.Matrix.Translation(x, 0.6, z).asArray());
    colors.push(...Color3.FromHSV(index * 30, 0.8, 1).asArray(), 1);
  }
  ball.thinInstanceSetBuffer('matrix', new Float32Array(matrices), 16);
  ball.thinInstanceSetBuffer('color', new Float32Array(colors), 4);
  return stage.finish();
}

export const materialScenes = { standard, pbr, mipmaps, instances };
