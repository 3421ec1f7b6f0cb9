throw new Error('kaputt ✗');
