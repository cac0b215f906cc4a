FROM python:3.12-slim
RUN useradd --create-home --uid 1000 explant && install -d -o explant -m 700 /data
COPY . /source
RUN pip install --no-cache-dir /source && rm -r /source
USER explant
ENV EXPLANT_DATA=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["explant", "serve", "--host", "0.0.0.0"]
