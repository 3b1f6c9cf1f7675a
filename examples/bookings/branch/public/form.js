const form = document.querySelector('form');
form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const body = JSON.stringify({ name: form.elements.name.value.trim(), seat: form.elements.place.value });
  const response = await fetch('/bookings', { method: 'POST', body });
  document.querySelector('[role=status]').textContent = await response.text();
});
