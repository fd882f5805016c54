// Refuses a file over the limit before any of it is sent.

const input = document.querySelector("input[data-limit]");
const megabytes = input.dataset.limit / 2 ** 20;

input.addEventListener("change", () => {
  const tooLarge = input.files[0]?.size > Number(input.dataset.limit);
  input.setCustomValidity(tooLarge ? `This file is over the limit of ${megabytes} MB. Import it with the command instead.` : "");
  input.reportValidity();
});
