import renderpipe from 'renderpipe/vite';

export default {
  plugins: [renderpipe({ isolation: process.env.APP_ISOLATION !== 'off' && 'require-corp' })],
};
