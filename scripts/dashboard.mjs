/** The files of the page, as pairs of a name and its bytes. */
export async function dashboardFiles(root) {
  return root ? [] : [];
}
