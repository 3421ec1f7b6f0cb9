import font from '@fontsource/inter/files/inter-latin-400-normal.woff?url';
import * as drei from '@react-three/drei';
import { useFrame } from '@react-three/fiber';
import * as effects from '@react-three/postprocessing';
import { useRef } from 'react';

function Spin({ children, ...properties }) {
  const group = useRef();
  useFrame(({ clock }) => group.current.rotation.set(0, clock.elapsedTime, 0));
  return (
    <group ref={group} {...properties}>
      {children}
    </group>
  );
}

function Box({ children = <meshLambertMaterial color="orange" />, ...properties }) {
  return (
    <mesh castShadow {...properties}>
      <boxGeometry />
      {children}
    </mesh>
  );
}

const Lights = () => (
  <>
    <ambientLight />
    <directionalLight position={[2, 4, 1]} intensity={2} castShadow shadow-mapSize={[64, 64]} />
  </>
);

const Floor = ({ children }) => (
  <mesh rotation-x={-Math.PI / 2} position-y={-0.6} receiveShadow>
    <planeGeometry args={[8, 8]} />
    {children}
  </mesh>
);

export const scenes = {
  'many meshes': () => (
    <Spin>
      <Lights />
      {Array.from({ length: 200 }, (_, i) => i).map((i) => (
        <Box key={i} position={[(i % 15) / 4 - 2, 0, i / 60 - 2]} scale={0.2}>
          <meshLambertMaterial color={`hsl(${i * 7}, 90%, 50%)`} />
        </Box>
      ))}
    </Spin>
  ),

  'text, lines, instances and contact shadows': () => (
    <>
      <color attach="background" args={['white']} />
      <Lights />
      <drei.OrbitControls />
      <drei.ContactShadows position-y={-0.6} resolution={32} scale={6} />
      <drei.Text font={font} position-y={1.8} fontSize={1.5} color="navy">
        Hi
      </drei.Text>
      <Spin>
        <drei.Line points={[-2, 0, 0, 0, 1, 1, 2, 0, 0]} color="green" lineWidth={2} />
        <drei.Instances>
          <boxGeometry />
          <meshLambertMaterial />
          <drei.Instance position-x={-1} color="red" />
          <drei.Instance position-x={1} color="cyan" />
        </drei.Instances>
      </Spin>
    </>
  ),

  'a reflecting floor and a render texture': () => (
    <>
      <Lights />
      <Floor>
        <drei.MeshReflectorMaterial resolution={32} blur={[20, 10]} mixBlur={1} mirror={0.8} />
      </Floor>
      <Box scale={2} position-y={0.5}>
        <meshBasicMaterial>
          <drei.RenderTexture attach="map" width={32} height={32}>
            <color attach="background" args={['teal']} />
            <Spin>
              <Box scale={3}>
                <meshNormalMaterial />
              </Box>
            </Spin>
          </drei.RenderTexture>
        </meshBasicMaterial>
      </Box>
    </>
  ),

  'post-processing': () => (
    <>
      <Lights />
      <Floor>
        <meshLambertMaterial />
      </Floor>
      <Spin>
        <Box scale={1.5} />
      </Spin>
      <effects.EffectComposer>
        <effects.Bloom mipmapBlur levels={3} luminanceThreshold={0.4} />
        <effects.DepthOfField focusDistance={4} focusRange={1} bokehScale={2} />
        <effects.ToneMapping />
      </effects.EffectComposer>
    </>
  ),
};
