export async function messageOf(action) {
  try {
    await action();
  } catch (error) {
    return error.message;
  }
}
