document.querySelector('form').addEventListener('submit', async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
  const response = await fetch('/bookings', { method: 'POST', body });
  document.querySelector('[role=status]').textContent = await response.text();
});
