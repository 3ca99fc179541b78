// Remembers who this tab is across a reload. Unlike the address, nobody copies it by accident.
const KEY = "overlapcore-visitor";

export default ({ data, setStateValue }) => {
  if (!sessionStorage.getItem(KEY)) sessionStorage.setItem(KEY, data.offered);
  if (!data.known) setStateValue("secret", sessionStorage.getItem(KEY));
};
