import renderpipe from 'renderpipe/vite';

export default { plugins: [renderpipe({ three: true })] };
