// Keeps this tab's secret token across a reload. It is not in the URL, which people share.
const KEY = "overlapcore-visitor";

export default ({ data, setStateValue }) => {
  if (!sessionStorage.getItem(KEY)) sessionStorage.setItem(KEY, data.proposed);
  if (!data.known) setStateValue("secret", sessionStorage.getItem(KEY));
};
